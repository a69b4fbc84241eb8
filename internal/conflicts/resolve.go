package conflicts

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/model"
)

// ResolveInput settles a conflict.
type ResolveInput struct {
	Ref
	Take string `json:"take,omitempty"` // "kept", the default, or "other"
}

// Resolve leaves the published value standing, or edits the other one in.
// Somebody who kept the published value may still take the other later.
func Resolve(ctx context.Context, e *env.Env, in ResolveInput) (resolved Conflict, err error) {
	take := strings.ToLower(cmp.Or(in.Take, model.TakeKept))
	if take != model.TakeKept && take != model.TakeOther {
		return resolved, model.ExitUsage.Errorf("bad_take", "%q is neither of a conflict's values", in.Take).
			WithFix("%s", model.OneOf(in.Take, model.TakeKept, model.TakeOther))
	}
	by, err := e.Authority(ctx)
	if err != nil {
		return resolved, err
	}
	err = e.Write(ctx, "conflict.resolve", func(tx *gitstore.Tx) error {
		c, err := find(ctx, tx.Snapshot, in.Ref)
		if err != nil {
			return err
		}
		by.Now, resolved = e.Now(), view(*c)
		switch {
		case c.OtherTaken && take == model.TakeKept:
			return model.ExitConflict.Errorf("already_resolved", "conflict %s is resolved, and its other value was taken", c.ID.Short()).
				WithFix("edit it back to the value that this shows as kept: git decapod conflict show %s", c.ID.Short())
		case c.OtherTaken, c.Resolved != nil && take == model.TakeKept:
			return nil
		case take == model.TakeOther:
			if err := takeOther(ctx, e, tx, c, by); err != nil {
				return err
			}
		}
		c.Resolved, c.OtherTaken = &model.Resolution{Took: take, By: by.Actor, At: by.Now}, take == model.TakeOther
		resolved = view(*c)
		tx.Describe(cmp.Or(c.Subject, c.ID), model.Text("took the "+take+" value in conflict "+c.ID.Short()))
		return tx.Put(c)
	})
	return resolved, err
}

func takeOther(ctx context.Context, e *env.Env, tx *gitstore.Tx, c *model.Conflict, by model.Authority) error {
	value, err := wholeOther(ctx, e, c)
	if err != nil {
		return err
	}
	if what, instead := beyondEditing(c, value); what != "" {
		return model.ExitRefused.Errorf("not_an_edit", "the other value would set %s, which no edit can", what).WithFix("%s", instead)
	}
	if model.KindOf(string(c.Record)) == model.KindNode {
		return editNode(ctx, tx, c, value)
	}
	return editTask(ctx, e, tx, c, value, by)
}

func editNode(ctx context.Context, tx *gitstore.Tx, c *model.Conflict, value model.Text) error {
	node, err := tx.Get[model.Node](ctx, string(c.Record))
	if err != nil {
		return err
	}
	if node == nil {
		return model.ExitNotFound.Errorf(gitstore.CodeNotFound, "node %s is gone", c.Subject.Short()).WithFix("%s", c.KeepCommand())
	}
	if err := node.CheckEditable(); err != nil {
		return err
	}
	if node, err = c.Spliced(node, value); err != nil {
		return err
	}
	return tx.Put(node)
}

func editTask(ctx context.Context, e *env.Env, tx *gitstore.Tx, c *model.Conflict, value model.Text, by model.Authority) error {
	before, err := tx.Ticket(ctx, c.Subject)
	// The published side may have taken out a task that this side went on editing.
	absent := model.HasCode(err, gitstore.CodeNotFound) && c.Field == ""
	if err != nil && !absent {
		return err
	}
	before.Task.ID = c.Subject
	after, err := c.WithValue(before.Task, value)
	if err != nil {
		return err
	}
	if absent {
		before.Task.CreatedBy, before.Task.CreatedAt = after.CreatedBy, after.CreatedAt
	}
	if c.Field == "" && after.State() != before.Task.State() {
		e.Warnf("only what describes task %s is taken: to end or reopen it there are finish, todo archive and todo reopen", c.Subject.Short())
	}
	edited, err := model.Transition(before, by, model.Edited{Task: after})
	if err != nil {
		return err
	}
	if err := checkLinks(ctx, tx, &before.Task, &after); err != nil {
		return err
	}
	return tx.Put(&edited.Task)
}

func checkLinks(ctx context.Context, tx *gitstore.Tx, before, after *model.Task) error {
	for _, id := range slices.Concat(after.DependsOn, []model.ID{after.Parent}) {
		if id == "" || id == before.Parent || slices.Contains(before.DependsOn, id) {
			continue
		}
		if _, err := tx.Ticket(ctx, id); err != nil {
			return err
		}
	}
	return model.CheckLinks(before, after, tx.TaskLookup(ctx))
}
