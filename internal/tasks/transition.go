package tasks

import (
	"cmp"
	"context"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/model"
)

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
