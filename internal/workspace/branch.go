package workspace

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/git"
	"git-decapod/internal/judge"
	"git-decapod/model"
	"git-decapod/workspaces"
)

// maxSlug bounds the part of a branch's name that comes from the title.
const maxSlug = 32

// Plan is what is settled about a workspace before it is made. The zero Plan settles nothing.
type Plan struct {
	On     model.ID // the task on whose branch it is stacked
	branch string   // recorded, and yet to be made
}

// Record names a task's first branch in the transaction that claims it, so that the two are published together.
func (p *Plan) Record(ctx context.Context, tx *gitstore.Tx, task model.Task, base env.Base) error {
	p.branch = ""
	if unit, err := tx.Unit(ctx, task.ID); unit != nil || err != nil {
		return err
	}
	p.branch = newBranch(task)
	return tx.Put(&model.Unit{Task: task.ID, Branch: p.branch, On: p.On, Began: base.Commit})
}

// newBranch gives a name a random end, since a clone that has not been heard from
// may have started the same task, and its commits must not pass for these.
func newBranch(task model.Task) string { return "task/" + nameFor(task) + "-" + env.Nonce()[:4] }

func specFor(ctx context.Context, e *env.Env, state *gitstore.Snapshot, work *judge.Work, base env.Base, plan Plan) (spec workspaces.Spec, err error) {
	spec = workspaces.Spec{Task: work.Task.ID, Agent: work.Worker(), Name: nameFor(work.Task), Start: base.Commit}
	rules, err := e.RulesAt(ctx, base.Commit)
	if err != nil {
		return spec, err
	}
	all, err := workspaces.List(e.Repo)
	if err != nil {
		return spec, err
	}
	wanted := func(w workspaces.Workspace) bool { return w.Task == spec.Task && w.Agent.Is(spec.Agent) }
	if me, err := e.SignIn(ctx); err == nil {
		// Nobody holds a done task, and a new workspace for whoever finished it would have no session to act under.
		if work.Task.Closed != nil && !slices.ContainsFunc(all, wanted) {
			spec.Agent = me.Actor
		}
		if me.Is(spec.Agent) {
			spec.Password = me.Password
		}
	}
	if i := slices.IndexFunc(all, wanted); i >= 0 {
		spec.Branch = all[i].Branch
	} else if spec.Branch, spec.Start, err = branchFor(ctx, e, state, work, base, plan); err != nil {
		return spec, err
	}
	spec.Setup, spec.PushRemote = rules.Setup, e.PushRemote(ctx, spec.Branch)
	return spec, nil
}

// branchFor continues the task's earlier work where there is some. It gets a
// branch of its own when somebody else may be writing to the earlier one.
func branchFor(ctx context.Context, e *env.Env, state *gitstore.Snapshot, work *judge.Work, base env.Base, plan Plan) (string, model.OID, error) {
	fresh, start := cmp.Or(plan.branch, newBranch(work.Task)), base.Commit
	if plan.On != "" {
		var err error
		if start, err = StackTip(ctx, e, state, plan.On); err != nil {
			return "", "", err
		}
	}
	if work.Unit.Branch == "" {
		return fresh, start, nil
	}
	e.WarnOf("the task's earlier branch was not fetched", judge.FetchBranch(ctx, e, work.Unit))
	tip, err := judge.Tip(ctx, e, work.Unit)
	if err != nil {
		return "", "", err
	}
	if tip == "" {
		e.Notef("starting afresh: the task's earlier branch, %s, is neither here nor on the remote", work.Unit.Branch)
	}
	if protected, err := e.Protected(ctx, work.Unit.Branch); tip == "" || protected || err != nil {
		return fresh, start, err
	}
	if landed, err := judge.Landing(ctx, e, base.Commit, work.Unit, tip); landed != "" || err != nil {
		return fresh, start, err
	}
	if free, err := branchFree(ctx, e, work); free || err != nil {
		return work.Unit.Branch, tip, err
	}
	e.Notef("continuing from the commits on %s, which is left as it is", work.Unit.Branch)
	checkout, err := judge.CheckoutOf(ctx, e, work.Unit.Branch)
	if checkout != "" {
		if dirty, _ := workspaces.Dirty(ctx, e.Repo.In(checkout)); len(dirty) > 0 {
			e.Warnf("uncommitted work stays in %s: %s", checkout, model.Abridge(dirty))
		}
	}
	return fresh, tip, err
}

// branchFree reports whether the task's holder would be alone on its earlier branch.
func branchFree(ctx context.Context, e *env.Env, work *judge.Work) (bool, error) {
	// git keeps a branch for a worktree even after its directory is deleted.
	worktrees, err := e.Repo.Worktrees(ctx)
	if err != nil || slices.ContainsFunc(worktrees, func(w git.Worktree) bool { return w.Branch == work.Unit.Branch }) {
		return false, err
	}
	if work.Claim == nil {
		return true, nil
	}
	if work.Claim.TakenFrom.ID != "" {
		return false, nil
	}
	return accepted(ctx, e, work.Claim)
}

// accepted reports whether a claim can no longer lose to another clone's.
func accepted(ctx context.Context, e *env.Env, claim *model.Claim) (bool, error) {
	published, err := e.Store.Published(ctx)
	if published == "" {
		return e.Store.Remote() == nil, err
	}
	theirs, err := e.Store.At(published).Get[model.Claim](ctx, claim.Path())
	return theirs != nil && theirs.Nonce == claim.Nonce, err
}

// StackTip returns the commit on which work can be stacked for a task that has not landed.
func StackTip(ctx context.Context, e *env.Env, state *gitstore.Snapshot, id model.ID) (model.OID, error) {
	below, err := judge.LoadWork(ctx, state, id)
	if err != nil {
		return "", err
	}
	if !below.Task.Blocks() {
		return "", model.ExitUsage.Errorf("nothing_to_stack_on", "task %s has nothing left to land", id.Short()).WithFix("leave out --on")
	}
	e.WarnOf("its branch was not fetched", judge.FetchBranch(ctx, e, below.Unit))
	tip, err := judge.Tip(ctx, e, below.Unit)
	if err == nil && tip == "" {
		err = model.ExitNotFound.Errorf("nothing_to_stack_on", "task %s has no branch here or on the remote", id.Short()).
			WithFix("git decapod todo show %s", id.Short())
	}
	return tip, err
}

// nameFor gives a task's directory and branch a name that is safe anywhere.
func nameFor(task model.Task) string {
	name := task.ID.Short()
	for word := range strings.FieldsFuncSeq(strings.ToLower(string(task.Title)), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }) {
		if len(name)+len(word) > model.ShortLength+maxSlug {
			break
		}
		name += "-" + word
	}
	return name
}
