package model

import (
	"slices"

	"gopkg.in/yaml.v3"
)

// Sides are the three versions of something in a merge.
type Sides[T any] struct {
	Base      T // what both started from
	Local     T // this clone's, which the remote has not seen
	Published T // the remote's, which stands where both changed
}

// Map converts each side, until one fails.
func (s Sides[T]) Map[U any](convert func(T) (U, error)) (out Sides[U], err error) {
	if out.Base, err = convert(s.Base); err != nil {
		return out, err
	}
	if out.Local, err = convert(s.Local); err != nil {
		return out, err
	}
	out.Published, err = convert(s.Published)
	return out, err
}

// MergeRecord merges the file at path, which both sides have changed. A nil
// side, or result, is an absent file. Whatever the local side wrote is in the
// result or in a conflict, unless both sides only noted the same fact.
func MergeRecord(path string, files Sides[[]byte]) ([]byte, []Conflict) {
	switch KindOf(path) {
	case KindClaim:
		return mergeClaim(path, files)
	case KindReceipt, KindOutcome, KindHandshake:
		if files.Published != nil {
			return files.Published, nil
		}
	case KindUnit, KindRun, KindComment, KindApproval:
		// The fields of these make sense only together.
	default:
		if merged, conflicts, ok := mergeFields(path, files); ok {
			return merged, conflicts
		}
	}
	return files.Published, []Conflict{WholeConflict(path, files)}
}

// WholeConflict records that the published file stands and the local one gave way.
func WholeConflict(path string, files Sides[[]byte]) Conflict {
	return newConflict(ConflictEdit, path, "", files.Published, files.Local)
}

// mergeClaim merges a claim as a whole. Changes to the claim that both sides
// started from are no contest: an end beats a renewal, and the later of two renewals or waits holds.
func mergeClaim(path string, files Sides[[]byte]) ([]byte, []Conflict) {
	decode := func(data []byte) *Claim {
		record, _ := Decode(path, data)
		claim, _ := record.(*Claim)
		return claim
	}
	base, local, published := decode(files.Base), decode(files.Local), decode(files.Published)
	switch {
	case sameClaim(local, published) && local.touched().After(published.touched()):
		return files.Local, nil
	case sameClaim(local, published):
		return files.Published, nil
	case files.Local == nil && sameClaim(base, published), files.Published == nil && sameClaim(base, local):
		return nil, nil
	case files.Local == nil:
		// The claim that ended here has ended there too, and the new one is somebody else's.
		return files.Published, nil
	case files.Published == nil && local != nil:
		// Likewise, and the new one here has no rival.
		return files.Local, nil
	}
	return files.Published, []Conflict{newConflict(ConflictClaim, path, "", files.Published, files.Local)}
}

func sameClaim(a, b *Claim) bool { return a != nil && b != nil && a.Nonce == b.Nonce }

// mergeFields merges two mappings key by key, known keys and unknown alike.
func mergeFields(path string, files Sides[[]byte]) ([]byte, []Conflict, bool) {
	base := &yaml.Node{}
	local, localErr := parse(files.Local)
	published, publishedErr := parse(files.Published)
	var baseErr error
	if files.Base != nil {
		base, baseErr = parse(files.Base)
	}
	if firstProblem(localErr, publishedErr, baseErr) != nil {
		return nil, nil, false
	}
	records, merged := Sides[*yaml.Node]{base, local, published}, &yaml.Node{Kind: yaml.MappingNode}
	var conflicts []Conflict
	seen := map[string]bool{}
	for i, key := range slices.Concat(published.Content, local.Content) {
		if i%2 == 1 || seen[key.Value] {
			continue
		}
		if key.Kind != yaml.ScalarNode {
			return nil, nil, false
		}
		seen[key.Value] = true
		values := fields(records, key.Value)
		value, agreed := mergeValue(KindOf(path), key.Value, values)
		if KindOf(path) == KindTask && key.Value == "landed" {
			value, agreed = mergeLanding(records), true
		}
		if !agreed {
			conflicts = append(conflicts, newConflict(ConflictEdit, path, key.Value, render(values.Published), render(values.Local)))
		}
		if value != nil {
			merged.Content = append(merged.Content, key, value)
		}
	}
	data, err := marshal(merged)
	if err == nil {
		_, err = Decode(path, data)
	}
	return data, conflicts, err == nil && len(data) <= MaxRecordSize
}

func mergeValue(kind RecordKind, key string, v Sides[*yaml.Node]) (merged *yaml.Node, agreed bool) {
	switch {
	case equal(v.Local, v.Base), equal(v.Local, v.Published):
		return v.Published, true
	case equal(v.Published, v.Base):
		return v.Local, true
	}
	switch string(kind) + "." + key {
	case "tasks.tags", "tasks.depends_on", "tasks.checks", "tasks.paths",
		"nodes.sources", "nodes.paths", "nodes.relates_to", "nodes.depends_on", "nodes.invalidated_by":
		if isList(v.Local) && isList(v.Published) {
			return mergeSet(v), true
		}
	case "conflicts.resolved":
		// Two clones noted the same event, and the first to publish it is the record.
		return v.Published, true
	}
	return v.Published, false
}

// mergeLanding takes a landing only from a side whose closure stands: that of
// another closure would pass unlanded code off as landed.
func mergeLanding(tasks Sides[*yaml.Node]) *yaml.Node {
	closed, _ := mergeValue(KindTask, "closed", fields(tasks, "closed"))
	for _, task := range []*yaml.Node{tasks.Published, tasks.Local} {
		if landed := field(task, "landed"); landed != nil && equal(field(task, "closed"), closed) {
			return landed
		}
	}
	return nil
}

// mergeSet keeps what either side added, less what either side removed.
func mergeSet(v Sides[*yaml.Node]) *yaml.Node {
	members := func(set *yaml.Node) map[string]bool {
		found := map[string]bool{}
		for _, item := range items(set) {
			found[identity(item)] = true
		}
		return found
	}
	base, local, published, seen := members(v.Base), members(v.Local), members(v.Published), map[string]bool{}
	merged := &yaml.Node{Kind: yaml.SequenceNode}
	for _, item := range slices.Concat(items(v.Published), items(v.Local)) {
		if id := identity(item); !seen[id] && (!base[id] || local[id] && published[id]) {
			seen[id] = true
			merged.Content = append(merged.Content, item)
		}
	}
	if len(merged.Content) == 0 {
		return nil
	}
	return merged
}

func isList(node *yaml.Node) bool { return node == nil || node.Kind == yaml.SequenceNode }

func items(list *yaml.Node) []*yaml.Node {
	if list == nil {
		return nil
	}
	return list.Content
}

func fields(mappings Sides[*yaml.Node], key string) Sides[*yaml.Node] {
	return Sides[*yaml.Node]{field(mappings.Base, key), field(mappings.Local, key), field(mappings.Published, key)}
}

func field(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return nil
}

// identity is the same for two values that differ only in style.
func identity(node *yaml.Node) string {
	if node == nil {
		return ""
	}
	parts := []string{node.ShortTag(), node.Value}
	for _, child := range node.Content {
		parts = append(parts, identity(child))
	}
	return Digest(parts...)
}

func equal(a, b *yaml.Node) bool { return identity(a) == identity(b) }

// render shows a value in a conflict record.
func render[T any](value *T) []byte {
	if value == nil {
		return nil
	}
	// Whatever was decoded from YAML can be encoded again.
	data, _ := marshal(value)
	return data
}
