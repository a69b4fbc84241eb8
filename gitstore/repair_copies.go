package gitstore

import (
	"context"
	"errors"

	"git-decapod/model"
)

func (s *Store) dropIndex() error {
	s.Close()
	return errors.Join(s.index.remove(), s.changes.remove())
}

// RebuildIndex throws the index away and builds it from the records.
func (s *Snapshot) RebuildIndex(ctx context.Context) error {
	if err := s.store.dropIndex(); err != nil {
		return err
	}
	_, err := s.Problems(ctx)
	return err
}

// RebuildNotes makes the notes a copy of the receipts. What they held stays in their reflog.
func (s *Store) RebuildNotes(ctx context.Context) error {
	return s.locked(ctx, writeLock, func() error {
		state, err := s.tip(ctx)
		if err != nil {
			return err
		}
		if notes, err := s.refreshNotes(ctx, state); notes != "" || err != nil {
			return err
		}
		old, err := s.Resolve(ctx, NotesRef)
		if old == "" {
			return err
		}
		d := s.newDraft()
		empty, err := d.commit(model.EmptyTree, []model.OID{old}, s.signature(model.Actor{}), "The state has no receipts\n")
		if err != nil {
			return err
		}
		// git knows the empty tree without storing it, but git fsck wants it stored.
		if err := s.repo.Git("mktree").Run(ctx); err != nil {
			return err
		}
		return d.write(ctx, func() error { return s.moveRef(ctx, NotesRef, old, empty, "receipts") })
	})
}
