package gitstore

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"git-decapod/model"
)

// CodeNotFound is the code of the error for an id that names nothing.
const CodeNotFound = "not_found"

// naming says, for each kind of record that users name, what it is called,
// how its ids start and which command lists it.
func naming(kind model.RecordKind) (noun string, prefixes []string, lister string) {
	switch kind {
	case model.KindRun:
		return "proof run", []string{"run"}, "proof list"
	case model.KindConflict:
		return "conflict", []string{"conflict"}, "conflict list"
	case model.KindNode:
		return "node", []string{"node"}, "federation list --all"
	case model.KindObligation:
		return "obligation", []string{"obligation"}, "obligation list"
	case model.KindApproval:
		return "approval", []string{"approval"}, "log"
	case model.KindComment:
		return "comment", []string{"comment"}, "todo list --all"
	}
	return "task", model.TaskKinds(), "todo list --all"
}

func notFound(kind model.RecordKind, name string) error {
	noun, _, lister := naming(kind)
	return model.ExitNotFound.Errorf(CodeNotFound, "there is no %s %q", noun, name).WithFix("git decapod sync && git decapod %s", lister)
}

// ResolveID finds the record that a user means by an id, its short form, or
// the start of either, in any letter case; or a task by the id that it had before
// an import. An exact match beats the rest.
func (s *Snapshot) ResolveID(ctx context.Context, kind model.RecordKind, name string) (model.ID, error) {
	noun, prefixes, lister := naming(kind)
	name = strings.TrimSpace(name)
	if name == "" {
		return "", model.ExitUsage.Errorf("missing_id", "no %s was named", noun).WithFix("name one by its id; to see them: git decapod %s", lister)
	}
	lower, upper := strings.ToLower(name), strings.ToUpper(name)
	start, rest, whole := strings.Cut(lower, "_")
	if whole {
		start += "_" + strings.ToUpper(rest)
	}
	var exact, old, partial statement
	const matches = `SELECT id FROM records WHERE +kind = ? AND `
	if whole {
		exact.add(matches+`id = ?`, string(kind), start)
	} else {
		exact.add(matches+`short = ? AND substr(id, ?) = ?`, string(kind), model.ID(lower).Short(), -len(upper), upper)
	}
	old.add(`SELECT id FROM links l INDEXED BY by_value CROSS JOIN records r ON r.n = l.n WHERE name = ? AND value = ? AND kind = ? LIMIT 6`,
		model.LinkOldID, model.OldName(lower), string(kind))
	partial.add(matches+`short >= ? AND short < ?`, string(kind), lower, lower+"~")
	starts := []string{start}
	for _, prefix := range prefixes {
		starts = append(starts, prefix+"_"+upper)
	}
	for _, start := range starts {
		partial.add(`UNION ALL `+matches+`id >= ? AND id < ?`, string(kind), start, start+"~")
	}
	partial.add(`LIMIT 6`)
	for _, st := range []*statement{&exact, &old, &partial} {
		ids, err := s.collect(ctx, st, func(rows *sql.Rows, id *string) error { return rows.Scan(id) })
		if err != nil {
			return "", err
		}
		slices.Sort(ids)
		if ids = slices.Compact(ids); len(ids) == 1 {
			return model.ID(ids[0]), nil
		} else if len(ids) > 1 {
			fix := "give more of the id"
			if st == &old {
				fix = "use one of those ids; or, for a GitHub issue, OWNER/REPO#NUMBER"
			}
			return "", model.ExitUsage.Errorf("ambiguous_id", "%q could be more than one %s, such as %s", name, noun, strings.Join(ids, ", ")).
				WithFix("%s", fix)
		}
	}
	return "", notFound(kind, name)
}
