package flow

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"git-decapod/internal/env"
	"git-decapod/model"
	"git-decapod/workspaces"
)

// Edit is a write that an agent is about to make.
type Edit struct {
	Path string
	// Checkout says that git is about to change the checkout that holds Path, so only the place matters.
	Checkout bool
}

// GuardEdit is Assure for a client's agent, which never counts as a person outside its own workspaces.
func GuardEdit(ctx context.Context, e *env.Env, c Caller, edit Edit) (model.Signals, error) {
	t, err := findTarget(e, edit.Path)
	if err != nil {
		return model.Signals{}, err
	}
	if (model.Globs{"config", "config.worktree", "worktrees/*/config.worktree"}).Match(t.inGitDir) {
		return model.Signals{Interlock: &model.Interlock{
			Code:    model.StoreBoundaryViolation,
			Message: t.path + " says which hooks run, so an agent does not write it directly", Fix: "git config KEY VALUE",
		}}, nil
	}
	actor, home, err := c.actorAt(e, t.workspace)
	if err != nil {
		return model.Signals{}, err
	}
	own := home != nil && t.workspace != nil && home.Name == t.workspace.Name
	if own && t.inCheckout != "" {
		if lock, err := protectedInterlock(ctx, e, home); lock != nil || err != nil || edit.Checkout {
			return model.Signals{Interlock: lock}, err
		}
	}
	e.Become(actor, "")
	assured, err := assure(ctx, e, AssureInput{Op: model.OpEdit, Paths: []string{edit.Path}}, false)
	lock := assured.Interlock
	if lock == nil {
		return model.Signals{}, err
	}
	trespass := lock.Code == model.StoreBoundaryViolation && t.workspace != nil && t.inCheckout != ""
	if lock.Code == model.WorkspaceRequired {
		// No workspace can be had until the policy is committed.
		if base, err := e.Base(ctx); err == nil && !base.Governed {
			return model.Signals{}, nil
		}
	} else if !trespass {
		return model.Signals{Interlock: lock, Loop: assured.Loop}, nil
	}
	if home != nil {
		lock.Fix = "cd " + model.ShellWord(home.Path)
	} else if e.Repo.Getenv(env.VarAgent) == "" {
		lock.Fix = c.wayToStart()
	}
	if w := t.workspace; trespass && !w.Agent.Person {
		lock.Fix += fmt.Sprintf("; if you started that workspace yourself, resume it: git decapod start %s --agent %s", w.Task.Short(), w.Agent)
	}
	return model.Signals{Interlock: lock, Loop: assured.Loop}, nil
}

// actorAt returns who the caller is when it writes in a workspace, or in none, and the workspace of its own to be in.
func (c Caller) actorAt(e *env.Env, w *workspaces.Workspace) (model.Actor, *workspaces.Workspace, error) {
	if w != nil && c.Session.Bound(w) {
		return w.Agent, w, nil
	}
	homes, err := c.homes(e, w)
	if err != nil {
		return model.Actor{}, nil, err
	}
	if w != nil && slices.ContainsFunc(homes, func(home workspaces.Workspace) bool {
		return home.Name == w.Name || !w.Agent.Person && home.Agent.Is(w.Agent)
	}) {
		return w.Agent, w, nil
	}
	var home *workspaces.Workspace
	if len(homes) > 0 {
		if home = &homes[0]; !home.Agent.Person {
			return home.Agent, home, nil
		}
	}
	agent, err := model.ParseAgent(cmp.Or(e.Repo.Getenv(env.VarAgent), c.Name))
	return agent, home, err
}

// protectedInterlock refuses a workspace that has been switched to a protected branch.
func protectedInterlock(ctx context.Context, e *env.Env, w *workspaces.Workspace) (*model.Interlock, error) {
	branch, err := e.Repo.BranchOf(ctx, w.GitDir)
	if err != nil || branch == "" || branch == w.Branch {
		return nil, err
	}
	if protected, err := e.Protected(ctx, branch); !protected {
		return nil, err
	}
	return &model.Interlock{
		Code:    model.WorkspaceRequired,
		Message: fmt.Sprintf("%s is on the protected branch %s", w.Path, branch),
		Fix:     "git -C " + model.ShellWord(w.Path) + " switch " + model.ShellWord(w.Branch),
	}, nil
}
