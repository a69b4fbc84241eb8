package gitstore

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"git-decapod/model"
)

// version is what a node's file once held.
type version struct {
	path string
	blob model.OID
}

// tampered reports whether a published state alters a critical node, and so cannot simply be taken over.
func (s *Store) tampered(ctx context.Context, known, published model.OID) (bool, error) {
	if known == published {
		return false, nil
	}
	m := &merger{Tx: s.begin(published), sides: model.Sides[*Snapshot]{Base: s.At(known), Local: s.At(known), Published: s.At(published)}}
	restored, err := m.restoreNodes(ctx)
	return len(restored) > 0, err
}

// guardNodes puts back the critical nodes that the published side has altered.
func (m *merger) guardNodes(ctx context.Context) error {
	restored, err := m.restoreNodes(ctx)
	if err != nil {
		return err
	}
	if m.sides.Local.Commit != "" {
		m.conflicts = append(slices.DeleteFunc(m.conflicts, func(c model.Conflict) bool {
			return slices.ContainsFunc(restored, func(r model.Conflict) bool { return r.Record == c.Record })
		}), restored...)
		return nil
	}
	// A fresh clone has no commit of its own for a conflict to name.
	for _, conflict := range restored {
		if err := m.Put(conflict.Stamp(m.sides.Published.Commit, m.store.options.Now().UTC())); err != nil {
			return err
		}
	}
	m.store.report(m.sides.Published.Commit, restored)
	return nil
}

func (m *merger) restoreNodes(ctx context.Context) (restored []model.Conflict, err error) {
	versions, err := m.replacedNodes(ctx)
	if err != nil {
		return nil, err
	}
	history := map[string][][]byte{}
	for _, v := range versions {
		data, err := m.store.ReadBlob(ctx, v.blob, model.MaxRecordSize)
		if err != nil {
			return nil, err
		}
		history[v.path] = append(history[v.path], data)
	}
	for _, file := range slices.Sorted(maps.Keys(history)) {
		files, err := model.Sides[*Snapshot]{Base: m.sides.Base, Local: m.sides.Local, Published: m.Snapshot}.Map(
			func(s *Snapshot) ([]byte, error) { return s.Raw(ctx, file) })
		if err != nil {
			return nil, err
		}
		if genuine, conflict := model.GuardNode(file, files, history[file]); genuine != nil {
			m.PutRaw(file, genuine)
			restored = append(restored, conflict)
		}
	}
	return restored, nil
}

// replacedNodes returns the versions of nodes that the published side no longer has, the oldest first.
func (m *merger) replacedNodes(ctx context.Context) ([]version, error) {
	dirs, err := m.sides.Map(func(s *Snapshot) (model.OID, error) { return s.lookup(ctx, string(model.KindNode)) })
	if err != nil {
		return nil, err
	}
	var versions []version
	if dirs.Base != "" {
		change, err := m.store.Diff(ctx, dirs.Base, dirs.Published)
		if err != nil {
			return nil, err
		}
		for _, file := range change {
			if file.Old.Blob() {
				versions = append(versions, version{string(model.KindNode) + "/" + file.Path, file.Old.ID})
			}
		}
	}
	// Once the remote's history has been rewritten, only this clone has the original.
	for _, conflict := range m.conflicts {
		if file := string(conflict.Record); model.KindOf(file) == model.KindNode {
			versions = append(versions, version{path: file})
		}
	}
	unseen, err := m.store.replacedBetween(ctx, m.sides.Base.Commit, m.sides.Published.Commit)
	return append(versions, unseen...), err
}

// replacedBetween finds in the history what two ends cannot show: a node that came and went between them.
// It follows first parents, which are the published side of each merge.
func (s *Store) replacedBetween(ctx context.Context, known, published model.OID) ([]version, error) {
	if parents, err := s.Parents(ctx, published); err != nil || len(parents) == 0 || parents[0] == known {
		return nil, err
	}
	args := []string{"log", "--first-parent", "--diff-merges=first-parent", "--reverse", "--format=", "--raw", "-z", "--no-abbrev",
		"--no-renames", "--no-follow", "--no-relative", "--no-show-signature", "--no-color", "--diff-filter=DMT", string(published)}
	if known != "" {
		args = append(args, "^"+string(known))
	}
	records, err := s.repo.Git(append(args, "--", ":(top)"+string(model.KindNode))...).Records(ctx)
	var versions []version
	for i := 0; i+1 < len(records); i += 2 {
		// :OLDMODE NEWMODE OLDID NEWID STATUS, and then the path.
		if fields := strings.Fields(records[i]); len(fields) == 5 && strings.HasPrefix(fields[0], ":100") {
			versions = append(versions, version{records[i+1], model.OID(fields[2])})
		}
	}
	return versions, err
}

// reconcileNode mends a cycle that only the merged state has.
func (m *merger) reconcileNode(ctx context.Context, file string) error {
	id := model.ID(strings.TrimSuffix(path.Base(file), path.Ext(file)))
	published, err := m.sides.Published.NodeLookup(ctx)(id)
	if published == nil || err != nil {
		return err
	}
	merged, err := m.NodeLookup(ctx)(id)
	if merged == nil || err != nil {
		return err
	}
	mended, conflicts, err := model.BreakNodeCycles(*merged, *published, m.NodeLookup(ctx))
	if m.conflicts = append(m.conflicts, conflicts...); len(conflicts) == 0 || err != nil {
		return err
	}
	return m.Put(&mended)
}
