package flow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/tasks"
	"git-decapod/model"
	"git-decapod/workspaces"
)

// placeInterlock returns what stands against writing to the targets, or where the operation runs if there are none.
func placeInterlock(ctx context.Context, e *env.Env, state *gitstore.Snapshot, a model.Attestation, targets []target) (*model.Interlock, error) {
	if !model.OpWrites(a.Op) {
		return nil, nil
	}
	var first *model.Interlock
	for _, t := range targets {
		first = model.FirstInterlock(first, t.ownFile(e, a.By), t.trespass(a.By, t.inCheckout))
	}
	// A commit is made where the command runs, whatever it names.
	if len(targets) == 0 || a.Op == model.OpCommit {
		here := target{path: cmp.Or(e.Repo.WorkTree, e.Repo.GitDir), inCheckout: "./", workspace: e.Workspace}
		first = model.FirstInterlock(first, here.trespass(a.By, ""))
	}
	if first == nil || first.Fix != "" {
		return first, nil
	}
	var err error
	first.Fix, err = wayToWorkspace(ctx, e, state, a.By)
	return first, err
}

// ownFile refuses a direct write to what only commands may change, and names the command.
func (t target) ownFile(e *env.Env, actor model.Actor) *model.Interlock {
	refuse := func(what, fix string) *model.Interlock {
		return &model.Interlock{
			Code: model.StoreBoundaryViolation, Path: t.path,
			Message: fmt.Sprintf("%s holds %s, which only git decapod's commands may change", t.path, what), Fix: fix,
		}
	}
	// Removing a directory removes what is in it.
	name := strings.ToLower(t.inGitDir)
	hits := func(ours ...string) bool {
		return name != "" && (name == "." || model.Globs(ours).Match(name) || model.Globs(ours).MayMatchUnder(name))
	}
	sessions, _ := e.SessionsDir()
	token, _ := env.TokenFile()
	switch {
	case hits("refs/decapod*", "refs/notes/decapod*", "logs/refs/decapod*", "logs/refs/notes/decapod*", "packed-refs", "reftable"):
		return refuse("the state", "git decapod doctor --fix")
	case hits("decapod*", "worktrees/*/decapod-*"):
		return refuse("this clone's own records", "git decapod doctor --fix")
	case hits("hooks/pre-commit", "hooks/pre-push", "hooks/pre-receive"):
		return refuse("a hook", "git decapod hooks install")
	case sessions != "" && within(realPath(sessions), t.path) != "":
		if actor.Person || actor.ID == "" {
			actor.ID = "NAME"
		}
		return refuse("agents' sessions", env.AcquireCommand(actor.ID))
	case token != "" && within(realPath(token), t.path) != "":
		return refuse("the token for hosted state", "git decapod session login")
	}
	return nil
}

// trespass refuses an agent's write to a checkout that is not its workspace. It leaves the remedy to be found.
func (t target) trespass(actor model.Actor, path string) *model.Interlock {
	switch w := t.workspace; {
	case actor.Person || actor.ID == "" || w != nil && w.Agent.Is(actor):
	case w != nil:
		return &model.Interlock{
			Code: model.StoreBoundaryViolation, Path: path,
			Message: fmt.Sprintf("%s belongs to the workspace of %s; %s changes the files in its own", t.path, w.Agent, actor),
		}
	case t.inCheckout != "":
		return &model.Interlock{
			Code: model.WorkspaceRequired, Path: path,
			Message: fmt.Sprintf("%s is in no workspace; %s changes the files in its own", t.path, actor),
		}
	}
	return nil
}

// wayToWorkspace returns the command that leaves an agent in a workspace of its own.
func wayToWorkspace(ctx context.Context, e *env.Env, state *gitstore.Snapshot, agent model.Actor) (string, error) {
	if e.Workspace != nil && e.Workspace.Agent.Is(agent) {
		return "cd " + model.ShellWord(e.Workspace.Path), nil
	}
	all, err := workspaces.List(e.Repo)
	if err != nil {
		return "", err
	}
	for _, w := range all {
		if !w.Agent.Is(agent) || w.Missing || w.Incomplete {
			continue
		}
		if ticket, err := state.Ticket(ctx, w.Task); err == nil && ticket.Task.Closed == nil && ticket.Claim.HeldBy(agent) {
			return "cd " + model.ShellWord(w.Path), nil
		}
	}
	signIn := ""
	if e.Repo.Getenv(env.VarAgent) != "" && e.Repo.Getenv(env.VarPassword) == "" {
		signIn = env.AcquireCommand(agent.ID) + " && "
	}
	const enter = `git decapod start %[1]s && cd "$(git decapod workspace ensure %[1]s)"`
	unfinished := gitstore.Query{States: []string{model.StateUnfinished}, Limit: statusRows}
	for _, q := range []gitstore.TaskQuery{{Query: unfinished, Holder: agent.ID}, gitstore.ReadyTasks(unfinished.Limit)} {
		found, err := tasks.Find(ctx, e, state, q)
		if err != nil {
			return "", err
		}
		if i := slices.IndexFunc(found, func(task tasks.Task) bool { return q.Holder == "" || task.Claim.HeldBy(agent) }); i >= 0 {
			return signIn + fmt.Sprintf(enter, found[i].ID.Short()), nil
		}
	}
	return signIn + "task=$(git decapod todo add 'TITLE' --quiet) && " + fmt.Sprintf(enter, "$task"), nil
}
