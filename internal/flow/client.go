package flow

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/internal/tasks"
	"git-decapod/internal/text"
	"git-decapod/model"
	"git-decapod/workspaces"
)

// Caller is an agent as its client knows it.
type Caller struct {
	Name    string // such as claude
	Session env.ClientSession
}

// homes returns the caller's workspaces. A session that has none counts as the agent of the one that it is in, or else of visited.
func (c Caller) homes(e *env.Env, visited *workspaces.Workspace) ([]workspaces.Workspace, error) {
	all, err := workspaces.List(e.Repo)
	if err != nil {
		return nil, err
	}
	named := e.Repo.Getenv(env.VarAgent)
	homes := slices.DeleteFunc(all, func(w workspaces.Workspace) bool { return w.Missing || w.Agent.ID != named && !c.Session.Bound(&w) })
	if e.Workspace != nil {
		visited = e.Workspace
	}
	if len(homes) == 0 && named == "" && visited != nil {
		homes = append(homes, *visited)
	}
	return homes, nil
}

func (c Caller) wayToStart() string {
	return "git decapod start --agent " + c.Name + "; then cd into the workspace that it prints; for new work, first git decapod todo add 'TITLE' and start that id"
}

// Greet tells an agent who it is and gives it its brief. A session that begins in a workspace resumes it.
// One that follows a cleared conversation has a new id, and nothing says which session it replaces.
func Greet(ctx context.Context, e *env.Env, c Caller, cleared bool) (string, error) {
	homes, err := c.homes(e, nil)
	if err != nil {
		return "", err
	}
	name, in, path := c.Name, BriefInput{}, ""
	if named := e.Repo.Getenv(env.VarAgent); named != "" {
		name = named
	}
	agent, err := model.ParseAgent(name)
	if err != nil {
		return "", err
	}
	greeting := "You have no workspace yet, and files change only in one. To get one: " + c.wayToStart() + "."
	if cleared {
		greeting += " If you are asked to go on with work from before the conversation was cleared, find it with git decapod todo list --status claimed," +
			" and resume it with git decapod start ID --agent HOLDER, or with the start tool if that claimed it."
	}
	if len(homes) > 0 {
		home := homes[max(0, slices.IndexFunc(homes, func(w workspaces.Workspace) bool { return w.Path == e.Repo.WorkTree }))]
		e.WarnOf("the session is not bound to its workspace", c.Session.Bind(&home))
		in.Ref, path = tasks.Ref{ID: string(home.Task)}, home.Path
		if greeting = "Your workspace is " + text.Line(path) + "."; !home.Agent.Person {
			agent = home.Agent
		}
	}
	greeting = fmt.Sprintf("This repository uses git decapod. You are the agent %s. %s\n\n", agent, greeting)
	e.Become(agent, "")
	briefing, err := brief(ctx, e, in, path)
	if err != nil {
		return greeting + "Your brief could not be made. To see why: git decapod brief\n", err
	}
	if rest, ok := strings.CutSuffix(briefing.Text, "git decapod start\n"); ok {
		briefing.Text = rest + "git decapod start --agent " + c.Name + "\n"
	}
	return greeting + briefing.Text, nil
}

// BindStarted gives the caller the workspaces that the output of its start hands over. A refusal's words match no line.
func BindStarted(e *env.Env, c Caller, output string) error {
	all, err := workspaces.List(e.Repo)
	for _, w := range all {
		started := strings.TrimSpace(output) == string(w.Task)
		for line := range strings.Lines(output) {
			line = strings.TrimSpace(line)
			started = started || line == w.Path || line == "cd "+model.ShellWord(w.Path)
		}
		if started && err == nil {
			err = c.Session.Bind(&w)
		}
	}
	return err
}

// Unproven says why the caller should not stop yet, or returns "". It says so once for the same content.
func Unproven(ctx context.Context, e *env.Env, c Caller) (string, error) {
	homes, err := c.homes(e, nil)
	var reasons []string
	for _, w := range homes {
		reason, err := c.unprovenIn(ctx, e.Process, w)
		if e.WarnOf("cannot tell what is proven in "+w.Path, err); reason != "" {
			reasons = append(reasons, reason)
		}
	}
	return strings.Join(reasons, "\n\n"), err
}

func (c Caller) unprovenIn(ctx context.Context, p env.Process, w workspaces.Workspace) (string, error) {
	p.Dir, p.Offline = w.Path, true
	e, err := env.Open(ctx, p)
	if err != nil {
		return "", err
	}
	defer e.Close()
	state, err := e.State(ctx)
	if err != nil {
		return "", err
	}
	work, err := judge.LoadWork(ctx, state, w.Task)
	if err != nil || work.Task.Closed != nil || !work.Claim.HeldBy(w.Agent) || work.Claim.Waiting != nil {
		return "", err
	}
	var o Overview
	o.lookAtWorkTree(ctx, e)
	if err := o.proof(ctx, e, state); err != nil || o.unknown != nil {
		return "", errors.Join(err, o.unknown)
	}
	if !o.changed || o.Verdict.Allowed {
		return "", nil
	}
	if first, err := c.Session.Remind(&w, o.Verdict.Tree); !first || err != nil {
		return "", err
	}
	return fmt.Sprintf("Task %s has unproven changes: %s\nCommit them, then run: cd %s && git decapod finish\nIf it cannot honestly be done, run there: %s",
		w.Task.Short(), text.Line(model.Abridge(o.Verdict.Objections())), model.ShellWord(w.Path), model.EscalateCommand(w.Task)), nil
}
