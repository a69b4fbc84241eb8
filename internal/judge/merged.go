package judge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/model"
)

// authorship prints what a commit keeps through a rebase.
const authorship = "%at %ae %s"

// mergedFrom finds where a change started that the base already holds, as when
// its pull request was merged first. A branch that merely sits on the base has no change.
func mergedFrom(ctx context.Context, e *env.Env, state *gitstore.Snapshot, s Subject) (model.OID, error) {
	if from, err := madeHereFrom(ctx, e, state, s); from != "" || err != nil {
		return from, err
	}
	if earlier, err := e.Store.Holds(ctx, s.Work.Unit.Began, s.Commit); earlier || err != nil {
		return s.Commit, err
	}
	if taken, err := anotherTasks(ctx, state, s, s.Commit); taken || err != nil {
		return s.Commit, err
	}
	base, err := against(ctx, e, s)
	if err != nil {
		return "", err
	}
	merges, err := e.Store.RevList(ctx, "--first-parent", "--merges", string(base.Commit), "^"+string(s.Commit))
	if err != nil {
		return "", err
	}
	for _, merge := range merges {
		parents, err := e.Store.Parents(ctx, merge)
		if err != nil {
			return "", err
		}
		if slices.Contains(parents[1:], s.Commit) {
			return e.Store.MergeBase(ctx, parents[0], s.Commit)
		}
	}
	return s.Commit, nil
}

// madeHereFrom returns the parent of the first commit that was made on the task's
// branch, or "". After a fast-forward only the reflog tells those from the base's own.
func madeHereFrom(ctx context.Context, e *env.Env, state *gitstore.Snapshot, s Subject) (model.OID, error) {
	made, err := madeOn(ctx, e, s.Work.Unit.Branch)
	if len(made) == 0 || err != nil {
		return "", err
	}
	since := "^" + string(s.Work.Unit.Began)
	if claim := s.Work.Claim; claim != nil && claim.Holder.Person && e.Workspace == nil {
		// A person's own branch was unknown until now, so the claim is all that says when the work began.
		since = fmt.Sprintf("--max-age=%d", claim.At.Unix())
	} else if began, err := e.Store.ResolveCommit(ctx, string(s.Work.Unit.Began)); began == "" {
		return "", err
	}
	lines, err := e.Repo.Git("rev-list", "--reverse", "--topo-order", "--min-parents=1", "--no-commit-header", "--format=%H "+authorship, string(s.Commit), since).Lines(ctx)
	if err != nil {
		return "", err
	}
	var from model.OID
	for _, line := range lines {
		commit, written, _ := strings.Cut(line, " ")
		if taken, err := anotherTasks(ctx, state, s, model.OID(commit)); err != nil {
			return "", err
		} else if made[written] && taken {
			from = "" // the branch was used for an earlier task, up to here
		} else if made[written] && from == "" {
			from = model.OID(commit)
		}
	}
	if from == "" {
		return "", nil
	}
	return e.Store.Resolve(ctx, string(from)+"^")
}

// madeOn returns the authorship of each commit that this clone made on a branch.
func madeOn(ctx context.Context, e *env.Env, branch string) (map[string]bool, error) {
	ref := "refs/heads/" + branch
	if tip, err := e.Store.Resolve(ctx, ref); tip == "" {
		return nil, err
	}
	lines, err := e.Repo.Git("log", "--walk-reflogs", "--no-show-signature", "--format=%gs%x00"+authorship, ref, "--").Lines(ctx)
	made := map[string]bool{}
	for _, line := range lines {
		if action, written, _ := strings.Cut(line, "\x00"); strings.HasPrefix(action, "commit") {
			made[written] = true
		}
	}
	return made, err
}

// anotherTasks reports whether some other task was verified at a commit.
func anotherTasks(ctx context.Context, state *gitstore.Snapshot, s Subject, commit model.OID) (bool, error) {
	receipt, err := state.Get[model.Receipt](ctx, (&model.Receipt{Commit: commit}).Path())
	return receipt != nil && receipt.Task != s.Work.Task.ID, err
}
