package judge

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/model"
	"git-decapod/workspaces"
)

// Proposed returns what somebody would push: a commit, or else the working
// tree, with the untracked files that its snapshot took in.
func Proposed(ctx context.Context, e *env.Env, state *gitstore.Snapshot, rev, base string) (s Subject, untracked []string, err error) {
	s.Moment = model.AtPush
	if s.Against, err = AgainstRev(ctx, e, base); err != nil {
		return s, nil, err
	}
	if rev != "" {
		s.Commit, err = Commit(ctx, e, rev)
		return s, nil, err
	}
	if e.Repo.WorkTree == "" {
		return s, nil, model.ExitUsage.Errorf("no_worktree", "there is no working tree here to prove").WithFix("git decapod prove --rev HEAD")
	}
	done := e.Progress.Begin("reading the working tree")
	s.Tree, untracked, err = workspaces.Snapshot(ctx, e.Repo)
	if done(); err != nil {
		return s, nil, err
	}
	if s.Heads, err = Heads(ctx, e); err != nil {
		return s, nil, err
	}
	if s.Work, err = CurrentWork(ctx, e, state); err != nil || s.Work != nil || len(s.Heads) != 1 {
		return s, untracked, err
	}
	// A clean checkout is its commit, whose history says which tasks it holds.
	tree, err := e.Store.TreeOf(ctx, s.Heads[0])
	if tree == s.Tree {
		s.Commit = s.Heads[0]
	}
	return s, untracked, err
}

// Staged returns what is about to be committed.
func Staged(ctx context.Context, e *env.Env) (Subject, error) {
	return StagedWhile(ctx, e, func() error { return nil })
}

// StagedWhile is Staged with other work to do while git writes the tree.
func StagedWhile(ctx context.Context, e *env.Env, meanwhile func() error) (Subject, error) {
	s := Subject{Moment: model.AtCommit}
	var writing errgroup.Group
	writing.Go(func() (err error) { s.Tree, err = workspaces.Staged(ctx, e.Repo); return err })
	var err error
	if s.Heads, err = Heads(ctx, e); err == nil {
		err = meanwhile()
	}
	err = cmp.Or(err, writing.Wait())
	return s, err
}
