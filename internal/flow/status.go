package flow

import (
	"context"
	"slices"
	"sync"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/internal/tasks"
	"git-decapod/model"
	"git-decapod/workspaces"
)

// statusRows is how many tasks of each sort fit on the one screen.
const statusRows = 5

// Overview says where the user is, what is proven, and what to run next.
type Overview struct {
	Actor     model.Actor           `json:"actor"`
	Branch    string                `json:"branch"`
	Base      string                `json:"base"`
	Workspace *workspaces.Workspace `json:"workspace,omitempty"`
	Task      *tasks.Task           `json:"task,omitempty"`
	Dirty     []string              `json:"uncommitted"`
	// Verdict is on the working tree, with anything uncommitted in it.
	Verdict *model.Verdict `json:"verdict,omitempty"`
	Loop    *model.Loop    `json:"loop,omitempty"`

	Waiting     []tasks.Task       `json:"waiting"` // for a person
	Mine        []tasks.Task       `json:"mine"`
	Ready       []tasks.Task       `json:"ready"`
	Unlanded    []tasks.Task       `json:"unlanded"`
	Conflicts   []model.Conflict   `json:"conflicts"`
	Unreadable  []gitstore.Problem `json:"unreadable"`
	Remote      string             `json:"remote,omitempty"`
	Unpublished *int               `json:"unpublished"` // operations that the remote lacks; null until its state has been seen
	Hooks       Hooks              `json:"hooks"`
	Next        string             `json:"next"`

	dirty   func() ([]string, error)
	base    env.Base
	changed bool  // the working tree differs from the base
	unknown error // why there is no verdict
}

// Status gives the overview.
func Status(ctx context.Context, e *env.Env, _ struct{}) (o Overview, err error) {
	o.lookAtWorkTree(ctx, e)
	state, err := judge.Current(ctx, e)
	if err != nil {
		return o, err
	}
	for _, part := range []func(context.Context, *env.Env, *gitstore.Snapshot) error{o.place, o.backlog, o.health, o.proof} {
		if err := part(ctx, e, state); err != nil {
			return o, err
		}
	}
	e.WarnOf("cannot tell what is proven", o.unknown)
	o.circles(e)
	o.Next = o.next(ctx, e, state)
	return o, nil
}

func (o *Overview) place(ctx context.Context, e *env.Env, state *gitstore.Snapshot) error {
	who, err := e.Who()
	if err != nil {
		return err
	}
	base, err := e.Base(ctx)
	if err != nil {
		return err
	}
	o.Actor, o.Base, o.Workspace, o.base = who.Actor, base.Name, e.Workspace, base
	if o.Branch, err = e.Repo.Branch(ctx); err != nil {
		return err
	}
	id, err := e.CurrentTask(ctx, state)
	if id == "" || err != nil {
		return err
	}
	ticket, err := state.Ticket(ctx, id)
	if err != nil {
		return err
	}
	task, err := tasks.View(ctx, e, state, ticket)
	o.Task = &task
	return err
}

// lookAtWorkTree starts the `git status` that proof waits for.
func (o *Overview) lookAtWorkTree(ctx context.Context, e *env.Env) {
	if o.dirty = sync.OnceValues(func() ([]string, error) { return workspaces.Dirty(ctx, e.Repo.Runner) }); e.Repo.WorkTree != "" {
		go func(look func() ([]string, error)) { _, _ = look() }(o.dirty)
	}
}

func (o *Overview) proof(ctx context.Context, e *env.Env, state *gitstore.Snapshot) (err error) {
	o.Dirty = []string{}
	subject := judge.Subject{Moment: model.AtPush}
	if subject.Heads, err = judge.Heads(ctx, e); err != nil || len(subject.Heads) == 0 || e.Repo.WorkTree == "" {
		return err
	}
	dirty, err := o.dirty()
	if err != nil {
		return err
	}
	if len(dirty) > 0 {
		o.Dirty = dirty
		if subject.Tree, _, o.unknown = workspaces.Snapshot(ctx, e.Repo); o.unknown != nil {
			return nil //nolint:nilerr // the rest of the screen is still worth showing
		}
	} else {
		subject.Commit = subject.Heads[0]
	}
	if subject.Work, err = judge.CurrentWork(ctx, e, state); err != nil {
		return err
	}
	c, err := judge.Gather(ctx, e, state, subject)
	if o.unknown = err; err == nil {
		o.Verdict, o.changed = new(c.Verdict()), len(c.Facts.Change) > 0
	}
	return nil
}

func (o *Overview) backlog(ctx context.Context, e *env.Env, state *gitstore.Snapshot) (err error) {
	unfinished := gitstore.Query{States: []string{model.StateUnfinished}, Limit: statusRows}
	if o.Mine = []tasks.Task{}; o.Actor.ID != "" {
		if o.Mine, err = tasks.Find(ctx, e, state, gitstore.TaskQuery{Query: unfinished, Holder: o.Actor.ID}); err != nil {
			return err
		}
		o.Mine = slices.DeleteFunc(o.Mine, func(task tasks.Task) bool { return !task.Claim.HeldBy(o.Actor) })
	}
	if o.Waiting, err = tasks.Waiting(ctx, e, state); err != nil {
		return err
	}
	if o.Ready, err = tasks.Find(ctx, e, state, gitstore.ReadyTasks(statusRows)); err != nil {
		return err
	}
	o.Unlanded, err = tasks.Find(ctx, e, state, gitstore.TaskQuery{States: []string{model.StateUnlanded}, Limit: statusRows})
	return err
}

func (o *Overview) health(ctx context.Context, e *env.Env, state *gitstore.Snapshot) (err error) {
	if o.Conflicts, err = openConflicts(ctx, state); err != nil {
		return err
	}
	if o.Unreadable, err = state.Problems(ctx, model.RecordKinds()...); err != nil {
		return err
	}
	if remote := e.Store.Remote(); remote != nil {
		o.Remote = remote.Name
	}
	if o.Unpublished, err = unpublished(ctx, e, state); err != nil {
		return err
	}
	if o.Hooks, err = HookStatus(ctx, e, HooksInput{}); err == nil && !o.Hooks.Live() {
		e.Warnf("the hooks are not installed here, so nothing stops an unproven push (git decapod hooks install)")
	}
	return err
}
