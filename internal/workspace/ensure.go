// Package workspace holds the operations that tie tasks to their worktrees.
package workspace

import (
	"cmp"
	"context"
	"fmt"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/model"
	"git-decapod/workspaces"
	"git-decapod/workspaces/container"
)

// Ref names a task's workspace. Without an id it means the current one.
type Ref struct {
	ID string `json:"id,omitempty"`
}

// EnsureInput names a task, and says where its workspace's setup runs.
type EnsureInput struct {
	Ref
	Container bool `json:"container,omitempty"` // set it up in the policy's container
}

// Ensured is a workspace that is ready for work.
type Ensured struct {
	workspaces.Workspace
	Created bool `json:"created"`
}

// Ensure gives a claimed task its holder's workspace. It leaves the setup command to SetUp.
func Ensure(ctx context.Context, e *env.Env, in Ref, plan Plan) (Ensured, error) {
	by, err := e.Authority(ctx)
	if err != nil {
		return Ensured{}, err
	}
	base, err := GovernedBase(ctx, e)
	if err != nil {
		return Ensured{}, err
	}
	state, err := e.State(ctx)
	if err != nil {
		return Ensured{}, err
	}
	id, err := e.TaskID(ctx, state, in.ID)
	if err != nil {
		return Ensured{}, err
	}
	work, err := judge.LoadWork(ctx, state, id)
	if err != nil {
		return Ensured{}, err
	}
	if err := work.CheckFinisher(by); err != nil {
		return Ensured{}, err
	}
	recorded := work.Unit
	if recorded.Branch == plan.branch {
		// That name is all that there is of it so far.
		work.Unit.Branch = ""
	}
	spec, err := specFor(ctx, e, state, work, base, plan)
	if err != nil {
		return Ensured{}, err
	}
	e.AnchorRemotes(ctx)
	done := e.Progress.Share("checking out the workspace")
	made, created, err := workspaces.Ensure(ctx, e.Repo, spec)
	if done(); err != nil {
		return Ensured{}, err
	}
	for _, warning := range made.Warnings {
		e.Warnf("%s", warning)
	}
	e.WarnOf("cannot tell whether the workspace has all of the task's work", pointOutMissing(ctx, e, state, work, made, plan.On))
	unit := work.Unit
	if unit.Branch != made.Branch && work.Task.Closed == nil {
		// What a done task was submitted with stays its evidence.
		unit.Began, unit.Submitted = base.Commit, nil
	}
	unit.Branch, unit.On = made.Branch, cmp.Or(plan.On, unit.On)
	if unit.Branch != recorded.Branch || unit.On != recorded.On || unit.Began != recorded.Began {
		err = e.Write(ctx, "workspace.ensure", func(tx *gitstore.Tx) error {
			tx.Describe(id, model.Text(made.Branch))
			return tx.Put(&unit)
		})
	}
	return Ensured{Workspace: made, Created: created}, err
}

// pointOutMissing warns of commits that belong in a resumed workspace and are
// not there: those that another holder made meanwhile, or those that it is now stacked on.
func pointOutMissing(ctx context.Context, e *env.Env, state *gitstore.Snapshot, work *judge.Work, w workspaces.Workspace, on model.ID) error {
	if work.Unit.Branch == "" {
		return nil
	}
	if work.Unit.Branch != w.Branch || work.Claim != nil && work.Claim.HandedBy.ID != "" {
		e.WarnOf("the task's earlier branch was not fetched", judge.FetchBranch(ctx, e, work.Unit))
	}
	own, err := e.Store.Resolve(ctx, "refs/heads/"+w.Branch)
	if own == "" {
		return err
	}
	var other model.OID
	switch {
	case on != "":
		other, err = StackTip(ctx, e, state, on)
	case work.Unit.Branch != w.Branch:
		other, err = judge.Tip(ctx, e, work.Unit)
	default:
		// Unless it is simply ahead, the remote has this branch as it was before a rebase.
		other, err = judge.PushedTip(ctx, e, w.Branch)
		if ahead, _ := e.Store.Holds(ctx, other, own); !ahead {
			return err
		}
	}
	if other == "" || err != nil {
		return err
	}
	if held, err := e.Store.Holds(ctx, own, other); held || err != nil {
		return err
	}
	base, err := e.Base(ctx)
	if err != nil {
		return err
	}
	landed, err := judge.Landing(ctx, e, base.Commit, work.Unit, other)
	if landed == "" && err == nil {
		e.Warnf("the workspace lacks commits that its task builds on (git -C %s merge %s)", model.ShellWord(w.Path), other.Short())
	}
	return err
}

// GovernedBase returns the base, which must have a policy for work to start from it.
func GovernedBase(ctx context.Context, e *env.Env) (env.Base, error) {
	base, err := e.Base(ctx)
	if err == nil && !base.Governed {
		err = model.ExitUsage.Errorf("policy_not_committed", "%s/ is not committed on %s, so a workspace would have no gates", model.PolicyDir, base.Branch).
			WithFix("%s", WayToGovern(ctx, e, base))
	}
	return base, err
}

// WayToGovern returns the next step towards a base that has a policy.
func WayToGovern(ctx context.Context, e *env.Env, base env.Base) string {
	head, _ := e.Store.Resolve(ctx, "HEAD")
	branch, _ := e.Repo.Branch(ctx)
	if dir, _ := e.PolicyDirAt(ctx, head); dir != "" {
		if base.Commit == "" {
			return "git config " + env.ConfigBase + " BRANCH; there is no branch " + base.Branch
		}
		return fmt.Sprintf("git switch %s && git merge %s; or merge its pull request, then: git fetch", model.ShellWord(base.Branch), model.ShellWord(cmp.Or(branch, head.Short())))
	}
	if !e.Governed(ctx) {
		return "git decapod init"
	}
	commit := "git add " + model.PolicyDir + " && git commit -m 'Add git decapod'"
	if rules, err := e.RulesOnDisk(); err == nil && len(rules.Gates) == 0 {
		return "add a [[proof]] to " + model.ProofsFile + ", then: " + commit
	}
	return commit
}

// SetUp runs the base's setup command in a workspace, unless it has run there for the same inputs.
// Given a box, it makes the workspace one that is set up in a container, now and later.
func SetUp(ctx context.Context, e *env.Env, w *workspaces.Workspace, box *container.Box) error {
	if box != nil {
		if err := w.Contain(ctx); err != nil {
			return err
		}
	}
	base, err := e.Base(ctx)
	if err != nil {
		return err
	}
	rules, err := e.RulesAt(ctx, base.Commit)
	if err != nil || rules.Setup.Command == "" {
		return err
	}
	tree, err := e.Store.Resolve(ctx, "refs/heads/"+w.Branch+"^{tree}")
	if err != nil {
		return err
	}
	key, err := judge.SetupKey(ctx, e, rules.Setup, tree)
	if err == nil && w.Container && box == nil {
		box, err = Box(ctx, e)
	}
	if err == nil {
		defer e.Progress.Share("running the setup")()
		_, err = w.RunSetup(ctx, e.Repo, rules.Setup, key, e.Environ, box, e.Voice.Output())
	}
	return err
}
