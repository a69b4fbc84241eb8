package flow

import (
	"cmp"
	"context"
	"slices"

	"git-decapod/gitstore"
	"git-decapod/internal/agents"
	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/internal/sessions"
	"git-decapod/internal/tasks"
	"git-decapod/internal/workspace"
	"git-decapod/model"
	"git-decapod/workspaces"
	"git-decapod/workspaces/container"
)

// StartInput names the task to start. Without an id it is the next ready one.
type StartInput struct {
	tasks.ClaimInput
	Agent string `json:"agent,omitempty"` // work as a new instance of this agent
	On    string `json:"on,omitempty"`    // stack on this task's unlanded work

	Container bool `json:"container,omitempty"` // set the workspace up in the policy's container
}

// Started is a claimed task, where to do it, and what to know first.
type Started struct {
	Task      tasks.Task        `json:"task"`
	Workspace workspace.Ensured `json:"workspace"`
	Brief     string            `json:"brief"`
}

// Start claims a task and makes its workspace, from the base as it is now.
func Start(ctx context.Context, e *env.Env, in StartInput) (started Started, err error) {
	if err := in.Check(); err != nil {
		return started, err
	}
	if _, err := e.State(ctx); err != nil {
		return started, err
	}
	if err := e.Refresh(ctx); err != nil {
		return started, err
	}
	base, err := workspace.GovernedBase(ctx, e)
	if err != nil {
		return started, err
	}
	var plan workspace.Plan
	if plan.On, err = in.stackOn(ctx, e); err != nil {
		return started, err
	}
	box, err := boxIf(ctx, e, in.Container)
	if err != nil {
		return started, err
	}
	if in.Agent != "" {
		var opened bool
		if opened, err = in.becomeAgent(ctx, e); err != nil {
			return started, err
		}
		defer func() {
			// With no workspace to keep its password, the session would only lock its id out.
			if opened && started.Workspace.Path == "" {
				_, kept := sessions.Release(context.WithoutCancel(ctx), e, sessions.Input{})
				e.WarnOf("the session stays open", kept)
			}
		}()
	}
	handshake, err := agents.Implicit(ctx, e)
	if err != nil {
		return started, err
	}
	began := e.Now()
	started.Task, err = tasks.ClaimOn(ctx, e, in.ClaimInput, plan.On, func(tx *gitstore.Tx, task model.Task) error {
		return cmp.Or(handshake(tx), plan.Record(ctx, tx, task, base))
	})
	if err != nil {
		return started, err
	}
	e.WarnOf("the workspace may lack what its task depends on", fetchDependencies(ctx, e, started.Task.DependsOn))
	id := string(started.Task.ID)
	if started.Workspace, err = workspace.Ensure(ctx, e, workspace.Ref{ID: id}, plan); err != nil {
		if !started.Task.Claim.At.Before(began) {
			// Nobody could work under this claim, and a new instance's password ends with this process.
			_, kept := tasks.Release(context.WithoutCancel(ctx), e, tasks.ReleaseInput{ID: id})
			e.WarnOf("the task stays claimed", kept)
		}
		return started, err
	}
	e.WarnOf("the workspace is there, but not set up", prepare(ctx, e, &started.Workspace, box))
	briefing, err := brief(ctx, e, BriefInput{ID: id}, started.Workspace.Path)
	started.Brief = briefing.Text
	return started, err
}

// fetchDependencies brings the base up to a claim, which may rest on a landing that came after the fetch.
func fetchDependencies(ctx context.Context, e *env.Env, ids []model.ID) error {
	if len(ids) == 0 {
		return nil
	}
	e.ForgetBase()
	base, err := e.Base(ctx)
	if err != nil {
		return err
	}
	state, err := e.State(ctx)
	if err != nil {
		return err
	}
	for _, id := range ids {
		if task, _ := state.Task(ctx, id); task != nil && task.Landed != nil {
			if held, _ := e.Store.Holds(ctx, base.Commit, task.Landed.Commit); !held {
				return e.Fetch(ctx)
			}
		}
	}
	return nil
}

func (in StartInput) stackOn(ctx context.Context, e *env.Env) (model.ID, error) {
	if in.On == "" {
		return "", nil
	}
	if in.ID == "" {
		return "", model.ExitUsage.Errorf("missing_id", "--on needs the task to be named").WithFix("git decapod start ID --on %s", model.ShellWord(in.On))
	}
	state, err := judge.Current(ctx, e)
	if err != nil {
		return "", err
	}
	id, err := e.NamedTask(ctx, state, in.ID)
	if err != nil {
		return "", err
	}
	on, err := e.NamedTask(ctx, state, in.On)
	if err != nil {
		return "", err
	}
	for below, seen := on, []model.ID{}; below != "" && !slices.Contains(seen, below); {
		if below == id {
			return "", model.ExitUsage.Errorf("cycle", "task %s would be stacked on itself", id.Short()).WithFix("leave out --on")
		}
		work, err := judge.LoadWork(ctx, state, below)
		if err != nil {
			return "", err
		}
		seen, below = append(seen, below), work.Unit.On
	}
	_, err = workspace.StackTip(ctx, e, state, on)
	return on, err
}

// becomeAgent mints an instance, unless the named task is already held under
// exactly the id that was given: it was handed to that name, or is being resumed.
// opened says that only this process knows the session's password.
func (in StartInput) becomeAgent(ctx context.Context, e *env.Env) (opened bool, err error) {
	var holder model.Actor
	if in.ID != "" {
		_, work, err := tasks.LoadWork(ctx, e, tasks.Ref{ID: in.ID})
		if err != nil {
			return false, err
		}
		all, err := workspaces.List(e.Repo)
		if err != nil {
			return false, err
		}
		holder = work.Worker()
		for _, w := range all {
			if w.Task != work.Task.ID || !w.Agent.Is(holder) || !work.Claim.Live(e.Now()) || holder.Person {
				continue
			}
			if holder.ID == in.Agent {
				return false, e.ResumeIn(ctx, &w)
			}
			if holder.Name() == in.Agent {
				return false, model.ExitConflict.Errorf("already_claimed", "task %s is claimed by %s, in %s", work.Task.ID.Short(), holder, w.Path).
					WithFix("if that is you: git decapod start %s --agent %s; otherwise: git decapod start --agent %s", work.Task.ID.Short(), holder, in.Agent)
			}
		}
	}
	before, _ := e.Who()
	if err := sessions.Mint(ctx, e, in.Agent, holder.ID == in.Agent); err != nil {
		return false, err
	}
	after, err := e.Who()
	return after.Password != before.Password && after.Password != e.Repo.Getenv(env.VarPassword), err
}

// EnsureWorkspace gives a claimed task its workspace, or brings back one that was deleted.
func EnsureWorkspace(ctx context.Context, e *env.Env, in workspace.EnsureInput) (workspace.Ensured, error) {
	box, err := boxIf(ctx, e, in.Container)
	if err != nil {
		return workspace.Ensured{}, err
	}
	ensured, err := workspace.Ensure(ctx, e, in.Ref, workspace.Plan{})
	if err != nil {
		return ensured, err
	}
	return ensured, prepare(ctx, e, &ensured, box)
}

// boxIf comes before anything is claimed or made, so that a missing engine or image changes nothing.
func boxIf(ctx context.Context, e *env.Env, wanted bool) (*container.Box, error) {
	if !wanted {
		return nil, nil
	}
	return workspace.Box(ctx, e)
}

// prepare looks at the hooks after the setup, which may be what installs them.
func prepare(ctx context.Context, e *env.Env, ensured *workspace.Ensured, box *container.Box) error {
	err := workspace.SetUp(ctx, e, &ensured.Workspace, box)
	checkHooksIn(ctx, e, ensured.Path)
	return err
}
