package gitstore

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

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
	versions, err := m.store.replacedIn(ctx, dirs.Base, dirs.Published)
	if err != nil {
		return nil, err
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

// replacedIn returns what one directory of nodes held that a later one does not.
func (s *Store) replacedIn(ctx context.Context, earlier, later model.OID) (versions []version, err error) {
	if earlier == "" {
		return nil, nil
	}
	change, err := s.Diff(ctx, earlier, later)
	for _, file := range change {
		if file.Old.Blob() {
			versions = append(versions, version{string(model.KindNode) + "/" + file.Path, file.Old.ID})
		}
	}
	return versions, err
}

// replacedBetween finds in the history what two ends cannot show: a node that came and went between them.
// It follows first parents, which are the published side of each merge. Only the newest commit has been
// admitted, so each is held to the limits here: git's own comparison of trees has none.
func (s *Store) replacedBetween(ctx context.Context, known, published model.OID) (versions []version, err error) {
	if parents, err := s.Parents(ctx, published); err != nil || len(parents) == 0 || parents[0] == known {
		return nil, err
	}
	dirs, err := s.nodeDirsSince(ctx, known, published)
	for i := 1; i < len(dirs) && err == nil; i++ {
		if err := s.checkTrees(ctx, treePair{old: dirs[i-1], new: dirs[i]}); err != nil {
			return nil, err
		}
		var replaced []version
		replaced, err = s.replacedIn(ctx, oidOf(dirs[i-1]), oidOf(dirs[i]))
		if versions = append(versions, replaced...); len(versions) > maxStateEntries {
			return nil, pastLimit(fmt.Sprintf("its history replaces more than %d versions of nodes", maxStateEntries))
		}
	}
	return versions, err
}

// nodeDirsSince returns each form that the directory of nodes has taken along the first
// parents that are new since a known commit, starting with the one that they began from.
func (s *Store) nodeDirsSince(ctx context.Context, known, published model.OID) ([]plumbing.Hash, error) {
	args := []string{"rev-list", "--first-parent", "--reverse", "--no-commit-header", "--format=%T %P", string(published)}
	if known != "" {
		args = append(args, "^"+string(known))
	}
	lines, err := s.repo.Git(args...).Lines(ctx)
	if err != nil || len(lines) == 0 {
		return nil, err
	}
	began, err := s.TreeOf(ctx, model.OID(append(strings.Fields(lines[0]), "")[1]))
	if err != nil {
		return nil, err
	}
	roots := []plumbing.Hash{hashOf(began)}
	for _, line := range lines {
		tree, _, _ := strings.Cut(line, " ")
		roots = append(roots, plumbing.NewHash(tree))
	}
	var dirs []plumbing.Hash
	for batch := range slices.Chunk(roots, admitBatch) {
		trees, err := s.readTreesUpTo(ctx, batch, maxStateTreeSize)
		if err != nil {
			return nil, err
		}
		for _, root := range batch {
			dir, _ := split(entryNamed(trees[root], string(model.KindNode)))
			dirs = append(dirs, dir)
		}
	}
	return slices.Compact(dirs), nil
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
