package gitstore

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"git-decapod/model"
)

// catchUp merges what was fetched and returns the state's tip, or fallback with
// an error. The write lock must be held.
func (s *Store) catchUp(ctx context.Context, fallback model.OID) (model.OID, error) {
	local, fetched, err := s.tips(ctx)
	if err == nil && fetched != "" {
		local, err = s.integrate(ctx, local, fetched)
	}
	if err != nil {
		return fallback, err
	}
	return local, nil
}

// integrate makes the local chain hold a published commit, and returns its new tip.
func (s *Store) integrate(ctx context.Context, local, published model.OID) (_ model.OID, err error) {
	defer func() { err = s.explainLimit(err) }()
	if err := s.complete(ctx, local, published); err != nil {
		return local, err
	}
	var base model.OID
	if local != "" {
		if base, err = s.MergeBase(ctx, local, published); err != nil {
			return local, err
		}
	}
	if err := s.admit(ctx, base, published); err != nil {
		return local, err
	}
	tip, newest := local, published
	var tampered bool
	if base == local {
		if tampered, err = s.tampered(ctx, base, published); err != nil {
			return local, err
		}
	}
	switch {
	case base == published:
		seen := s.recallMerged().newest
		if rewound, _ := s.Holds(ctx, seen, published); rewound {
			newest = seen
		}
	case base == local && !tampered:
		tip, err = published, s.advance(ctx, s.newDraft(), local, published, "sync: fast-forward")
	default:
		tip, err = s.merge(ctx, model.Sides[model.OID]{Base: base, Local: local, Published: published})
	}
	if err == nil {
		s.rememberMerged(merged{local: tip, fetched: published, newest: newest})
	}
	return tip, err
}

// merger carries the local side's changes over to the published state, so its
// cost follows what this clone did and not what all the others did.
type merger struct {
	*Tx
	sides     model.Sides[*Snapshot]
	conflicts []model.Conflict
}

func (s *Store) merge(ctx context.Context, commits model.Sides[model.OID]) (model.OID, error) {
	m := &merger{
		Tx:    s.begin(commits.Published),
		sides: model.Sides[*Snapshot]{Base: s.At(commits.Base), Local: s.At(commits.Local), Published: s.At(commits.Published)},
	}
	if err := m.run(ctx); err != nil {
		return "", fmt.Errorf("merge the state from %s: %w", s.remote.Name, err)
	}
	for _, conflict := range m.conflicts {
		if err := m.Put(conflict.Stamp(commits.Local, s.options.Now().UTC())); err != nil {
			return "", err
		}
	}
	d, commit, err := m.seal(ctx, Op{Name: "sync.merge"}, commits.Local)
	if err != nil {
		return "", err
	}
	if err := s.advance(ctx, d, commits.Local, commit, "sync: merge"); err != nil {
		return "", err
	}
	s.report(commits.Local, m.conflicts)
	return commit, nil
}

func (s *Store) report(local model.OID, conflicts []model.Conflict) {
	for _, conflict := range conflicts {
		id := conflict.Stamp(local, s.options.Now()).ID.Short()
		switch conflict.Cause {
		case model.ConflictClaim:
			s.warnf("the claim made here on task %s lost to one that %s had already accepted; its workspace is untouched (git decapod conflict show %s)",
				conflict.Subject.Short(), s.remote.Name, id)
		case model.ConflictImmutable:
			s.warnf("node %s had been altered on %s, and is put back as it was (git decapod conflict show %s)", conflict.Subject.Short(), s.remote.Name, id)
		default:
			s.warnf("a change made here to %s conflicts with %s; the published side stands (git decapod conflict show %s)",
				path.Base(string(conflict.Record)), s.remote.Name, id)
		}
	}
}

func (m *merger) run(ctx context.Context) error {
	trees, err := m.sides.Map(func(s *Snapshot) (model.OID, error) { return s.root(ctx) })
	if err != nil {
		return err
	}
	change, err := m.store.Diff(ctx, trees.Base, trees.Local)
	if err != nil {
		return err
	}
	var touched []model.ID
	for _, file := range change {
		published, err := m.sides.Published.lookup(ctx, file.Path)
		if err != nil {
			return err
		}
		// A change that both sides made alike, such as one import, leaves nothing to merge or to reconcile.
		if published == file.New.ID {
			continue
		}
		if err := m.mergeFile(ctx, file, published); err != nil {
			return err
		}
		kind := model.KindOf(file.Path)
		tracked := kind == model.KindTask || kind == model.KindClaim
		if id := model.ID(strings.TrimSuffix(path.Base(file.Path), path.Ext(file.Path))); tracked && id.Valid() {
			touched = append(touched, id)
		}
	}
	if err := m.guardNodes(ctx); err != nil {
		return err
	}
	for _, file := range change.Where(func(path string) bool { return model.KindOf(path) == model.KindNode }) {
		if err := m.reconcileNode(ctx, file.Path); err != nil {
			return err
		}
	}
	slices.Sort(touched)
	touched = slices.Compact(touched)
	// A published parent that comes back may close a cycle with another local move.
	for found := -1; found < len(m.conflicts); {
		found = len(m.conflicts)
		for _, id := range touched {
			if err := m.reconcile(ctx, id); err != nil && !model.HasCode(err, CodeBadRecord) {
				return err
			}
		}
	}
	m.dropLostUnits()
	return nil
}

// dropLostUnits leaves out the work unit of each claim that lost. The winner may
// not have published theirs yet, and would inherit the loser's branch and stacking.
func (m *merger) dropLostUnits() {
	lost := map[string]bool{}
	for _, conflict := range m.conflicts {
		if conflict.Cause == model.ConflictClaim {
			unit := model.KindUnit.PathOf(conflict.Subject)
			lost[unit] = true
			delete(m.carried, unit)
			delete(m.staged, unit)
		}
	}
	m.conflicts = slices.DeleteFunc(m.conflicts, func(conflict model.Conflict) bool { return lost[string(conflict.Record)] })
}

func (m *merger) mergeFile(ctx context.Context, file model.FileChange, published model.OID) error {
	if published == file.Old.ID {
		if !m.falseLapse(ctx, file) {
			m.carried[file.Path] = file.New
		}
		return nil
	}
	files, err := m.sides.Map(func(s *Snapshot) ([]byte, error) { return s.Raw(ctx, file.Path) })
	if err != nil {
		return err
	}
	merged, conflicts := model.MergeRecord(file.Path, files)
	m.conflicts = append(m.conflicts, conflicts...)
	if !slices.Equal(merged, files.Published) {
		m.PutRaw(file.Path, merged)
	}
	return nil
}

// reconcile mends what only the merged state breaks for one task.
func (m *merger) reconcile(ctx context.Context, id model.ID) error {
	// A task that the remote has never seen cannot be at odds with it: any
	// cycle through it also runs through a local link on a published task.
	if published, err := m.sides.Published.lookup(ctx, model.KindTask.PathOf(id)); published == "" || err != nil {
		return err
	}
	ticket := func(s *Snapshot) (model.Ticket, error) {
		t, err := s.Ticket(ctx, id)
		if model.HasCode(err, CodeNotFound) {
			return t, nil
		}
		return t, err
	}
	sides, err := m.sides.Map(ticket)
	if err != nil {
		return err
	}
	merged, err := ticket(m.Snapshot)
	if err != nil || merged.Task.ID == "" {
		return err
	}
	merged, conflicts := model.ReconcileClaim(merged, sides)
	task, cycles, err := model.BreakCycles(merged.Task, sides.Published.Task, m.TaskLookup(ctx))
	if err != nil {
		return err
	}
	task, frozen := model.ReconcilePlan(task, sides)
	conflicts = slices.Concat(conflicts, cycles, frozen)
	m.conflicts = append(m.conflicts, conflicts...)
	if merged.Task = task; len(conflicts) > 0 || merged.Task.Closed != nil {
		return m.PutTicket(merged)
	}
	return nil
}
