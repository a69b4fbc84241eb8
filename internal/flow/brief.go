package flow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/internal/knowledge"
	"git-decapod/internal/tasks"
	"git-decapod/internal/text"
	"git-decapod/model"
	"git-decapod/workspaces"
)

const (
	defaultBudget = 6000
	// charactersPerNode keeps a brief from reading many more nodes than it has room for.
	charactersPerNode = 100
)

// BriefInput names the task, the paths, or both, that a brief is for.
type BriefInput struct {
	tasks.Ref
	Paths  []string `json:"paths,omitempty"`
	Budget int      `json:"budget,omitempty"` // in characters
}

// Briefing is what an agent should know before it touches anything.
type Briefing struct {
	Task  model.ID        `json:"task,omitempty"`
	Paths model.Globs     `json:"paths"`
	Text  string          `json:"brief"`
	Cut   []text.Omission `json:"cut"`
}

// Brief gathers what bears on a task or some paths. The same state gives the same text.
func Brief(ctx context.Context, e *env.Env, in BriefInput) (Briefing, error) {
	return brief(ctx, e, in, "")
}

// briefer holds what a brief is made from.
type briefer struct {
	e     *env.Env
	state *gitstore.Snapshot
	rules env.Rules
	work  *judge.Work // nil for a brief on paths alone
	paths model.Globs
	trust model.Trust
}

func brief(ctx context.Context, e *env.Env, in BriefInput, workspace string) (Briefing, error) {
	if in.Budget < 0 {
		return Briefing{}, model.ExitUsage.Errorf("bad_budget", "%d is not a number of characters", in.Budget).WithFix("give --budget %d", defaultBudget)
	}
	b, err := in.briefer(ctx, e)
	if err != nil {
		return Briefing{}, err
	}
	// The articles have an index of their own, so they are searched while the state's is read.
	var articles text.Section
	var search errgroup.Group
	search.Go(func() (err error) { articles, err = b.articles(ctx); return err })
	trust, err := b.earned(ctx)
	if err != nil {
		return Briefing{}, err
	}
	budget := cmp.Or(in.Budget, defaultBudget)
	nodes, more, err := knowledge.Guidance(ctx, e, b.state, b.paths, gitstore.Room{Nodes: budget / charactersPerNode, Size: leastRoom, Total: budget})
	if err != nil {
		return Briefing{}, err
	}
	if err := e.WarnOfUnreadable(ctx, b.state, model.KindNode); err != nil {
		return Briefing{}, err
	}
	if err := search.Wait(); err != nil {
		return Briefing{}, err
	}
	b.trust = trust
	briefing := Briefing{Paths: append(model.Globs{}, b.paths...)}
	head, sections := "", []text.Section{b.plan(), b.rulesInForce(), b.guidance(nodes, more), articles}
	if b.trust.Tier != "" {
		core, err := b.core()
		if err != nil {
			return Briefing{}, err
		}
		sections = slices.Insert(sections, len(sections)-1, core)
	}
	if b.work != nil {
		task := b.work.Task
		briefing.Task, head = task.ID, fmt.Sprintf("Task %s (%s, priority %d): %s\n", task.ID.Short(), task.Kind, task.Priority, text.Line(string(task.Title)))
		if on := b.work.Unit.On; on != "" {
			head += "It is stacked on task " + on.Short() + ", and lands after it.\n"
		}
		sections = slices.Insert(sections, 0, b.description(), b.comments(ctx))
	}
	briefing.Text, briefing.Cut = text.Fit(head, sections, b.nextStep(workspace), budget)
	if least := utf8.RuneCountInString(briefing.Text); least > budget && in.Budget > 0 {
		// A larger budget reads more nodes, which may lengthen the note on what is cut.
		const margin = 20
		return Briefing{}, model.ExitUsage.Errorf("bad_budget", "this brief cannot be cut to %d characters", budget).WithFix("give --budget %d or more", least+margin)
	}
	return briefing, nil
}

func (in BriefInput) briefer(ctx context.Context, e *env.Env) (b briefer, err error) {
	b.e = e
	if b.paths, err = model.ParsePaths(in.Paths); err != nil {
		return b, err
	}
	if b.state, err = e.State(ctx); err != nil {
		return b, err
	}
	b.state = b.state.ForShowing()
	if b.rules, err = e.InForce(ctx); err != nil {
		return b, err
	}
	id, err := e.CurrentTask(ctx, b.state)
	if in.ID != "" {
		id, err = e.NamedTask(ctx, b.state, in.ID)
	}
	if id == "" || err != nil {
		return b, err
	}
	if b.work, err = judge.LoadWork(ctx, b.state, id); err != nil || len(b.paths) > 0 {
		return b, err
	}
	// A task without bounds may touch anything, whatever it has touched so far.
	b.paths = b.work.Task.Bounds()
	return b, nil
}

func (b briefer) nextStep(workspace string) string {
	if b.work == nil {
		return "Next: git decapod start\n"
	}
	id := b.work.Task.ID.Short()
	if workspace == "" {
		all, _ := workspaces.List(b.e.Repo)
		if i := slices.IndexFunc(all, func(w workspaces.Workspace) bool { return w.Task == b.work.Task.ID && b.work.Claim.HeldBy(w.Agent) }); i >= 0 {
			workspace = all[i].Path
		}
	}
	switch {
	case b.work.Task.State() == model.StateUnlanded:
		return "It is done. Next: git decapod land " + id + "\n"
	case b.work.Task.Closed != nil:
		return "It has ended. Next: git decapod start\n"
	case workspace == "":
		return "Next: git decapod start " + id + "\n"
	}
	return fmt.Sprintf("Work only in the workspace:\n  cd %s\n", text.Line(model.ShellWord(workspace))) +
		"Try the gates with `git decapod prove`. Commit, then run `git decapod finish`.\n" +
		"If it cannot honestly be done, say so: " + model.EscalateCommand(b.work.Task.ID) + "\n"
}
