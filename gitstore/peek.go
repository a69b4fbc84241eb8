package gitstore

import (
	"context"
	"strings"

	"git-decapod/model"
)

// CodeNotAState is the code of the error for something else in the state's place.
const CodeNotAState = "not_a_state"

// Aside returns the state at a commit that the local ref may never hold, with
// an index of its own. Nothing is written for it.
func (s *Store) Aside(ctx context.Context, commit model.OID) (*Snapshot, error) {
	local, err := s.tip(ctx)
	snapshot := s.At(commit)
	if local != commit || s.peeking {
		snapshot.index = s.asideIndex()
	}
	return snapshot, err
}

func (s *Store) asideIndex() *Index { return &Index{layout: recordsLayout(), store: s, aside: true} }

// CheckState fails unless an object is a commit of a state that this version can read.
func (s *Store) CheckState(ctx context.Context, id model.OID) error {
	commit, err := s.ResolveCommit(ctx, string(id))
	if err == nil && commit != id {
		return model.ExitUsage.Errorf(CodeNotAState, "%s is not a decapod state: it is not a commit", id.Short()).WithFix(model.RepairCommand)
	}
	if err == nil {
		_, err = s.At(commit).root(ctx)
	}
	return err
}

// Peek returns the newest state without moving a ref: the remote's, unless this
// clone has operations that the remote lacks. Offline it is what was last fetched.
// From then on the store keeps no hints and no index on disk.
func (s *Store) Peek(ctx context.Context, offline bool) (*Snapshot, error) {
	s.peeking = true
	local, err := s.tip(ctx)
	if err != nil {
		return nil, err
	}
	published, err := s.Published(ctx)
	if !offline && err == nil && s.remote != nil {
		published, err = s.peekRemote(ctx)
	}
	if err != nil {
		return nil, err
	}
	if behind, err := s.Holds(ctx, published, local); err != nil {
		return nil, err
	} else if local != "" && !behind {
		return s.Aside(ctx, local)
	}
	return s.Aside(ctx, published)
}

func (s *Store) peekRemote(ctx context.Context) (model.OID, error) {
	bounded, cancel, cmd := s.Online(ctx, s.remote.Name, s.repo.Git("ls-remote", "--", s.remote.Name, s.remote.Ref))
	defer cancel()
	lines, err := cmd.Lines(bounded)
	if err != nil {
		return "", s.unreachable(ctx, s.remote.Name, cmd, err)
	}
	for _, line := range lines {
		if id, found := strings.CutSuffix(line, "\t"+s.remote.Ref); found {
			// With no destination this brings objects alone. The ref only grows, so they include this commit's.
			return model.OID(id), s.fetchFrom(ctx, s.remote.Name, []string{"--no-prune", "--no-filter"}, s.remote.Ref)
		}
	}
	return "", nil
}
