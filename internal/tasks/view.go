// Package tasks holds the operations on tasks, their claims and their work units.
package tasks

import (
	"cmp"
	"context"
	"time"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/model"
)

// Task is a task as operations return it: the record, and what is derived from the state around it.
type Task struct {
	model.Task
	Status    model.Status `json:"status"`
	ClaimedBy string       `json:"claimed_by"`
	Claim     *model.Claim `json:"claim,omitempty"` // also one that has lapsed
	BlockedBy []model.ID   `json:"blocked_by,omitempty"`
	Waived    bool         `json:"waived,omitempty"` // it is done by a maintainer's word, and not by proof
}

// Ref names a task. Without an id it means the task of the workspace.
type Ref struct {
	ID string `json:"id,omitempty"`
}

// resolve returns the current state, and the task that is meant in it.
func (r Ref) resolve(ctx context.Context, e *env.Env) (*gitstore.Snapshot, model.ID, error) {
	if err := e.CheckNamed(ctx, r.ID); err != nil {
		return nil, "", err
	}
	state, err := judge.Current(ctx, e)
	if err != nil {
		return nil, "", err
	}
	id, err := e.TaskID(ctx, state, r.ID)
	return state, id, err
}

func view(listed gitstore.Listed, now time.Time) Task {
	task := Task{Task: listed.Task, Status: listed.Status(now)}
	if task.Tags == nil {
		task.Tags = []model.Text{}
	}
	if task.DependsOn == nil {
		task.DependsOn = []model.ID{}
	}
	if task.Closed == nil {
		task.Claim, task.BlockedBy = listed.Claim, listed.BlockedBy
	} else {
		task.Waived = task.Closed.Basis == model.BasisWaiver
	}
	if task.Status == model.StatusClaimed {
		task.ClaimedBy = task.Claim.Holder.ID
	}
	return task
}

// View derives what operations return for a task.
func View(ctx context.Context, e *env.Env, state *gitstore.Snapshot, ticket model.Ticket) (Task, error) {
	blockers, err := state.Blockers(ctx, ticket.Task)
	return view(gitstore.Listed{Ticket: ticket, BlockedBy: blockers}, e.Now()), err
}

// Find returns the tasks that a query selects.
func Find(ctx context.Context, e *env.Env, state *gitstore.Snapshot, q gitstore.TaskQuery) ([]Task, error) {
	q.Now = e.Now()
	return gitstore.TasksAs(ctx, state, q, func(listed *gitstore.Listed) Task { return view(*listed, q.Now) })
}

// transition is one operation that takes one task through one event.
type transition struct {
	op    string
	id    string
	local bool   // the remote has no say in it
	note  string // a comment to leave with it
	event func(tx *gitstore.Tx, id model.ID) (model.Event, error)
	by    *model.Authority // when it is already established
	also  func(tx *gitstore.Tx, ticket model.Ticket, by model.Authority) error
}

func just(event model.Event) func(*gitstore.Tx, model.ID) (model.Event, error) {
	return func(*gitstore.Tx, model.ID) (model.Event, error) { return event, nil }
}

func checkNoted(ctx context.Context, e *env.Env, id, note string) error {
	return cmp.Or(model.Tidy(note).Check("note"), e.CheckNamed(ctx, id))
}

func (t transition) run(ctx context.Context, e *env.Env) (task Task, err error) {
	if err := checkNoted(ctx, e, t.id, t.note); err != nil {
		return task, err
	}
	by, err := e.Authority(ctx)
	if err != nil {
		return task, err
	}
	if t.by != nil {
		by = *t.by
	}
	write := e.Publish
	if t.local {
		write = e.Write
	}
	err = write(ctx, t.op, func(tx *gitstore.Tx) error {
		id, err := e.TaskID(ctx, tx.Snapshot, t.id)
		if err != nil {
			return err
		}
		event, err := t.event(tx, id)
		if err != nil {
			return err
		}
		by.Now = e.Now()
		ticket, err := tx.Apply(ctx, id, by, event)
		if err == nil && !model.Tidy(t.note).Blank() {
			err = tx.Put(new(newComment(e, id, t.note, by.Actor)))
		}
		if err == nil && t.also != nil {
			err = t.also(tx, ticket, by)
		}
		if err != nil {
			return err
		}
		task, err = View(ctx, e, tx.Snapshot, ticket)
		return err
	})
	return task, err
}
