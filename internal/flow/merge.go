package flow

import (
	"context"
	"fmt"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/internal/text"
	"git-decapod/model"
)

// merge returns the commit that the base should advance to.
func merge(ctx context.Context, e *env.Env, state *gitstore.Snapshot, work *judge.Work, base env.Base) (model.OID, error) {
	commit := work.Task.Closed.Commit
	ahead, err := e.Store.Holds(ctx, commit, base.Commit)
	if err == nil && !ahead && e.Repo.Shallow {
		err = judge.Deepen(ctx, e)
	}
	if err != nil {
		return "", err
	}
	below, err := leftBelow(ctx, e, state, work, base)
	if err != nil || ahead {
		return commit, err
	}
	into := base.Commit
	if below != "" {
		// A stand-in for the base that also descends from what was squashed, so that only the task's own change is merged.
		if into, err = commitTree(ctx, e, "Stand in for the base\n", string(base.Commit)+"^{tree}", base.Commit, below, "--no-gpg-sign"); err != nil {
			return "", err
		}
	}
	tree, conflicts, err := e.Store.MergeTree(ctx, into, commit)
	if err != nil {
		return "", err
	}
	if tree == "" {
		return "", model.ExitConflict.Errorf("merge_conflict", "task %s conflicts with %s in %s", work.Task.ID.Short(), base.Name, model.Abridge(conflicts)).
			WithFix("%s", catchUpCommand(ctx, e, work, base, "settle the conflicts"))
	}
	signing := "--no-gpg-sign"
	if e.Repo.Config.Bool("commit.gpgSign") {
		signing = "--gpg-sign"
	}
	message := fmt.Sprintf("Land task %s: %s\n\nDecapod-Task: %s\n", work.Task.ID.Short(), text.Line(string(work.Task.Title)), work.Task.ID)
	return commitTree(ctx, e, message, string(tree), base.Commit, commit, signing)
}

func commitTree(ctx context.Context, e *env.Env, message, tree string, first, second model.OID, signing string) (model.OID, error) {
	commit, err := e.Repo.Git("commit-tree", signing, "-p", string(first), "-p", string(second), tree).Stdin(strings.NewReader(message)).Text(ctx)
	return model.OID(commit), err
}

// leftBelow returns the last commit that a stacked task has from the one below it,
// if the base lacks that commit. It refuses when their change was given up.
func leftBelow(ctx context.Context, e *env.Env, state *gitstore.Snapshot, work *judge.Work, base env.Base) (model.OID, error) {
	fork, err := judge.StackFork(ctx, e, state, work.Unit, work.Task.Closed.Commit)
	if fork == "" || err != nil {
		return "", err
	}
	if held, err := e.Store.Holds(ctx, base.Commit, fork); held || err != nil {
		return "", err
	}
	below, err := state.Ticket(ctx, work.Unit.On)
	if err != nil {
		return "", err
	}
	id := work.Task.ID.Short()
	if below.Task.Landed == nil {
		return "", model.ExitRefused.Errorf("stack_abandoned", "task %s holds the commits of %s, which ended without landing", id, work.Unit.On.Short()).
			WithFix("%s && git rebase --onto %s %s && git decapod finish %s --land", goTo(ctx, e, work), model.ShellWord(base.Name), fork.Short(), id)
	}
	// What the task below gained after it landed is not in the base, and must not be merged away.
	if landed, err := baseHolds(ctx, e, model.Unit{}, fork); !landed {
		return "", err
	}
	return fork, nil
}

// catchUpCommand says how to bring a done task's branch up to the base and hand it in again.
func catchUpCommand(ctx context.Context, e *env.Env, work *judge.Work, base env.Base, then string) string {
	return fmt.Sprintf("%s && git merge %s; %s and commit; then: git decapod finish %s --land",
		goTo(ctx, e, work), model.ShellWord(base.Name), then, work.Task.ID.Short())
}

// goTo returns the command that leads to a checkout of a done task's branch, to work on it further.
func goTo(ctx context.Context, e *env.Env, work *judge.Work) string {
	if path, _ := judge.CheckoutOf(ctx, e, work.Unit.Branch); path != "" {
		return forFinisher(ctx, e, work) + "cd " + model.ShellWord(path)
	}
	// Given nothing, cd succeeds, and what follows it would run in the caller's own checkout.
	return forFinisher(ctx, e, work) + `dir=$(git decapod workspace ensure ` + work.Task.ID.Short() + `) && cd "$dir"`
}

// forFinisher starts a fix that hands a done task in again. Anybody may land a task, but not everybody may do that.
func forFinisher(ctx context.Context, e *env.Env, work *judge.Work) string {
	if by, err := e.Authority(ctx); err != nil || work.CheckFinisher(by) == nil {
		return ""
	}
	return "have " + work.Worker().ID + " or a maintainer run: "
}
