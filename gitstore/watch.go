package gitstore

import (
	"context"

	"git-decapod/model"
)

// Watch is for a reader that must leave the state as it is. From then on a
// snapshot is of the local state, without what a fetch has brought since.
func (s *Store) Watch() { s.watched = true }

// Watched reports whether Watch was called, so that a read records nothing that it finds out.
func (s *Store) Watched() bool { return s.watched }

// Unmerged returns the fetched state if it has operations that the local one lacks, or else "".
func (s *Store) Unmerged(ctx context.Context) (model.OID, error) {
	local, fetched, err := s.tips(ctx)
	if fetched == "" || local == "" || err != nil {
		return fetched, err
	}
	if merged, err := s.Holds(ctx, local, fetched); merged || err != nil {
		return "", err
	}
	return fetched, nil
}
