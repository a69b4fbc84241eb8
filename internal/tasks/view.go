// Package tasks holds the operations on tasks, their claims and their work units.
package tasks

import (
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
	return state.Tasks(ctx, q, func(listed *gitstore.Listed) Task { return view(*listed, q.Now) })
}
