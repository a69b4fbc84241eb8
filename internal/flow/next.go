package flow

import (
	"context"
	"errors"
	"slices"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/internal/tasks"
	"git-decapod/internal/workspace"
	"git-decapod/model"
	"git-decapod/workspaces"
)

// next picks the one step that status suggests.
func (o *Overview) next(ctx context.Context, e *env.Env, state *gitstore.Snapshot) string {
	if !o.base.Governed {
		return workspace.WayToGovern(ctx, e, o.base)
	}
	if known, ok := errors.AsType[*model.Error](o.unknown); ok && known.Fix != "" {
		return known.Fix
	}
	if o.Task != nil {
		return o.nextForTask(ctx, e, state)
	}
	if o.Branch == o.base.Branch && o.base.Name == o.base.Branch && o.base.Remote != "" && len(o.Dirty) == 0 {
		// Nobody else has the policy yet.
		return "git decapod prove && git push -u " + model.ShellWord(o.base.Remote) + " " + model.ShellWord(o.Branch)
	}
	if o.changed && o.Verdict != nil {
		if step := o.nextForOwnBranch(ctx, e, state); step != "" {
			return step
		}
	}
	return o.nextInBacklog(ctx, e, state)
}

// nextForOwnBranch is for work outside any workspace, which no task is tied to yet.
func (o *Overview) nextForOwnBranch(ctx context.Context, e *env.Env, state *gitstore.Snapshot) string {
	protected, _ := e.Protected(ctx, o.Branch)
	for _, task := range o.Mine {
		if unit, err := state.Unit(ctx, task.ID); unit == nil && err == nil && o.Branch != "" && !protected {
			return o.nextForChange("git decapod finish " + task.ID.Short())
		}
	}
	switch {
	case o.Verdict.Allowed:
		return ""
	case o.failing():
		return mendAndProve
	}
	return o.Verdict.Fix
}

func (o *Overview) nextInBacklog(ctx context.Context, e *env.Env, state *gitstore.Snapshot) string {
	if len(o.Waiting) > 0 && o.Actor.Person {
		return "git decapod todo show " + o.Waiting[0].ID.Short()
	}
	if task := o.Ongoing(); task != "" {
		if w := OwnWorkspace(e, o.Actor, task); w != nil {
			return "cd " + model.ShellWord(w.Path) + " && git decapod status"
		}
		return "git decapod start " + task.Short()
	}
	for _, task := range o.Unlanded {
		if waitsFor(ctx, state, task) == "" {
			return "git decapod land " + task.ID.Short()
		}
	}
	if len(o.Ready) > 0 {
		return "git decapod start"
	}
	all, _ := workspaces.List(e.Repo)
	for _, w := range all {
		if task, _ := state.Task(ctx, w.Task); task != nil && !task.Blocks() {
			return o.fromMainCheckout(e, "git decapod workspace prune")
		}
	}
	return "git decapod todo add 'TITLE'"
}

// Ongoing returns the first of the actor's tasks that waits for nobody, or "".
func (o *Overview) Ongoing() model.ID {
	for _, task := range o.Mine {
		if task.Claim.Waiting == nil {
			return task.ID
		}
	}
	return ""
}

// OwnWorkspace returns the workspace in which an actor can work on a task, or nil.
func OwnWorkspace(e *env.Env, actor model.Actor, task model.ID) *workspaces.Workspace {
	all, _ := workspaces.List(e.Repo)
	for _, w := range all {
		if w.Task == task && w.Agent.Is(actor) && !w.Missing && !w.Incomplete {
			return &w
		}
	}
	return nil
}

// waitsFor returns a task that has to land before this one can, or "".
func waitsFor(ctx context.Context, state *gitstore.Snapshot, task tasks.Task) model.ID {
	work, err := judge.LoadWork(ctx, state, task.ID)
	if err != nil {
		return ""
	}
	if blockers, _ := landingBlockers(ctx, state, work); len(blockers) > 0 {
		return blockers[0]
	}
	return ""
}

func (o *Overview) fromMainCheckout(e *env.Env, command string) string {
	if main := workspaces.MainCheckout(e.Repo); o.Workspace != nil && main != "" {
		return "cd " + model.ShellWord(main) + " && " + command
	}
	return command
}

func (o *Overview) nextForTask(ctx context.Context, e *env.Env, state *gitstore.Snapshot) string {
	switch task := o.Task; {
	case task.State() == model.StateUnlanded && len(o.Dirty) == 0 && o.Verdict != nil && o.Verdict.Commit == task.Closed.Commit:
		if first := waitsFor(ctx, state, *task); first != "" {
			return wayToLand(ctx, state, first)
		}
		return "git decapod land"
	case !task.Blocks():
		return o.fromMainCheckout(e, "git decapod workspace prune")
	case task.Closed == nil && !task.Claim.HeldBy(o.Actor) && !task.Claim.Live(e.Now()):
		return "git decapod start " + task.ID.Short()
	case task.Closed == nil && !task.Claim.HeldBy(o.Actor):
		return "git decapod todo ready"
	case task.Claim != nil && task.Claim.Waiting != nil && task.Claim.Waiting.For == model.WaitEscalation:
		return "git decapod todo show " + task.ID.Short()
	case o.Verdict == nil || o.Workspace != nil && o.Branch == "":
		return "git status"
	case o.Workspace != nil && o.Branch != o.Workspace.Branch:
		return "git switch " + model.ShellWord(o.Workspace.Branch)
	case !o.changed:
		return "edit, then: git decapod prove"
	}
	return o.nextForChange("git decapod finish")
}

const mendAndProve = "mend what fails, then: git decapod prove"

func (o *Overview) nextForChange(finish string) string {
	switch {
	case o.failing():
		return mendAndProve
	case len(o.Dirty) > 0 && o.Verdict.Allowed:
		return "git add --all && git commit -m 'MESSAGE'"
	case len(o.Dirty) > 0:
		return "git decapod prove"
	}
	// finish itself runs what has not been tried, and is how a change is put before a maintainer.
	submitted := o.Task != nil && o.Task.Claim != nil && o.Task.Claim.Waiting != nil
	for _, finding := range o.Verdict.Findings {
		if finding.Code != model.CodeUntried && (submitted || !o.Verdict.AwaitsApproval()) {
			return finding.Fix
		}
	}
	return finish
}

func (o *Overview) failing() bool {
	return slices.ContainsFunc(o.Verdict.Gates, func(gate model.GateVerdict) bool { return gate.Required && gate.Status == model.GateFailed })
}
