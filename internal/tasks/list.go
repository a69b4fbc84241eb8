package tasks

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/model"
)

// Filter narrows a list of tasks.
type Filter struct {
	Kind     string   `json:"kind,omitempty"`
	Priority *int     `json:"priority,omitempty"`
	Tags     []string `json:"tags,omitempty"` // a task must have them all
	Parent   string   `json:"parent,omitempty"`
}

func (f Filter) check() (err error) {
	if f.Kind != "" {
		err = model.TaskKind(strings.ToLower(f.Kind)).Check()
	}
	if err == nil && f.Priority != nil {
		err = model.CheckPriority(*f.Priority)
	}
	return err
}

// narrow adds the filter to a query.
func (f Filter) narrow(ctx context.Context, e *env.Env, state *gitstore.Snapshot, q *gitstore.TaskQuery) (err error) {
	q.Priority = f.Priority
	if f.Kind != "" {
		q.Links = append(q.Links, model.Link{Name: model.LinkKind, Value: strings.ToLower(f.Kind)})
	}
	for _, tag := range f.Tags {
		q.Links = append(q.Links, model.Link{Name: model.LinkTag, Value: strings.TrimSpace(tag)})
	}
	if f.Parent != "" {
		q.Owner, err = e.NamedTask(ctx, state, f.Parent)
	}
	return err
}

// ListInput selects tasks: by default, those that are open or claimed.
type ListInput struct {
	Filter
	All       bool   `json:"all,omitempty"`
	Status    string `json:"status,omitempty"`
	ClaimedBy string `json:"claimed_by,omitempty"` // an agent's id or name, or an email
	Mine      bool   `json:"mine,omitempty"`
	Blocked   bool   `json:"blocked,omitempty"`
	Limit     int    `json:"limit,omitempty"`
}

// List returns tasks by priority, then age.
func List(ctx context.Context, e *env.Env, in ListInput) ([]Task, error) {
	q, err := in.query()
	if err != nil {
		return nil, err
	}
	if !in.Mine {
		return list(ctx, e, q, in.Filter, in.Limit)
	}
	who, err := e.Who()
	if q.Holder = who.ID; err != nil || who.ID == "" {
		return nil, cmp.Or(err, env.ErrNoIdentity())
	}
	return e.Limited(in.Limit, func(int) ([]Task, error) {
		all, err := list(ctx, e, q, in.Filter, 0)
		// The query also finds the instances of a bare name, which are other agents.
		return slices.DeleteFunc(all, func(task Task) bool { return !task.Claim.HeldBy(who.Actor) }), err
	})
}

// Statuses are what a list can be narrowed to: each status, and after it the stages that are asked for most.
func Statuses() []string {
	return []string{"open", "ready", "blocked", "claimed", "done", "unlanded", "archived"}
}

func (in ListInput) query() (q gitstore.TaskQuery, err error) {
	unfinished := []string{model.StateUnfinished}
	switch status := model.Status(strings.ToLower(in.Status)); status {
	case "":
		if !in.All || in.Blocked {
			q.States = unfinished
		}
	case model.StatusOpen, model.StatusClaimed:
		q.States, q.Claimed = unfinished, new(status == model.StatusClaimed)
	case model.Status(StageReady):
		q = gitstore.ReadyTasks(0)
	case model.Status(StageBlocked):
		q.States, q.Claimed, q.Blocked = unfinished, new(false), new(true)
	case model.Status(StageUnlanded):
		q.States = []string{model.StateUnlanded}
	case model.StatusDone:
		q.States = []string{model.StateUnlanded, model.StateSettled}
	case model.StatusArchived:
		q.States = []string{model.StateArchived}
	default:
		return q, model.ExitUsage.Errorf("bad_status", "%q is not a status", in.Status).WithFix("%s", model.OneOf(in.Status, Statuses()...))
	}
	if in.Blocked {
		q.Blocked = new(true)
	}
	if q.Holder = in.ClaimedBy; in.Mine && in.ClaimedBy != "" {
		return q, model.ExitUsage.Errorf("usage", "--mine and --claimed-by both say whose tasks to list").WithFix("give one of them")
	}
	return q, nil
}

// ReadyInput selects among the tasks that can be claimed.
type ReadyInput struct {
	Filter
	Limit int `json:"limit,omitempty"`
}

// Ready returns the tasks that nobody holds and nothing blocks, by priority, then age.
func Ready(ctx context.Context, e *env.Env, in ReadyInput) ([]Task, error) {
	return list(ctx, e, gitstore.ReadyTasks(0), in.Filter, in.Limit)
}

// SearchInput is a search among tasks of every status.
type SearchInput struct {
	Filter
	Query  string `json:"query"`
	Status string `json:"status,omitempty"`
	Limit  int    `json:"limit,omitempty"`
}

// Search returns the tasks whose text or comments hold all the words, the best match first.
func Search(ctx context.Context, e *env.Env, in SearchInput) ([]Task, error) {
	q, err := ListInput{All: true, Status: in.Status}.query()
	if err := cmp.Or(err, model.Text(in.Query).Require("query")); err != nil {
		return nil, err
	}
	q.Words = in.Query
	return list(ctx, e, q, in.Filter, in.Limit)
}

func list(ctx context.Context, e *env.Env, q gitstore.TaskQuery, filter Filter, limit int) ([]Task, error) {
	if err := cmp.Or(filter.check(), env.CheckLimit(limit)); err != nil {
		return nil, err
	}
	state, err := judge.Current(ctx, e)
	if err != nil {
		return nil, err
	}
	if err := filter.narrow(ctx, e, state, &q); err != nil {
		return nil, err
	}
	if err := e.WarnOfUnreadable(ctx, state, model.KindTask, model.KindClaim); err != nil {
		return nil, err
	}
	return e.Limited(limit, func(limit int) ([]Task, error) {
		q.Limit = limit
		return Find(ctx, e, state, q)
	})
}
