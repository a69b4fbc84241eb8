// Package conflicts holds the operations on the values that gave way in a merge.
package conflicts

import (
	"context"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/text"
	"git-decapod/model"
)

// Conflict is the record with its status.
type Conflict struct {
	model.Conflict
	Status string `json:"status"`
}

func view(c model.Conflict) Conflict { return Conflict{Conflict: c, Status: c.Status()} }

// ListInput says which conflicts to list.
type ListInput struct {
	All   bool `json:"all,omitempty"` // the resolved ones too
	Limit int  `json:"limit,omitempty"`
}

// List returns conflicts, oldest first.
func List(ctx context.Context, e *env.Env, in ListInput) ([]Conflict, error) {
	return e.Limited(in.Limit, func(limit int) ([]Conflict, error) {
		state, err := e.State(ctx)
		if err != nil {
			return nil, err
		}
		unreadable, err := state.Problems(ctx, model.KindConflict)
		if err != nil {
			return nil, err
		}
		for _, problem := range unreadable {
			e.WarnOf("skipped", problem.Err())
		}
		q := gitstore.Query{Limit: limit}
		if !in.All {
			q.States = []string{model.ConflictOpen}
		}
		found, err := state.Find[model.Conflict](ctx, model.KindConflict, q)
		listed := make([]Conflict, len(found))
		for i, c := range found {
			listed[i] = view(c)
		}
		return listed, err
	})
}

// Ref names a conflict.
type Ref struct {
	ID string `json:"id"`
}

// Detail is a conflict with its two values whole.
type Detail struct {
	Conflict
	Diff    string     `json:"diff"`    // from the kept value to the other
	Current model.Text `json:"current"` // what the record has there now
	// Instead is the command to use where the other value is not one that an edit can set.
	Instead string `json:"instead,omitempty"`
}

// Show returns one conflict.
func Show(ctx context.Context, e *env.Env, in Ref) (Detail, error) {
	state, err := e.State(ctx)
	if err != nil {
		return Detail{}, err
	}
	c, err := find(ctx, state, in)
	if err != nil {
		return Detail{}, err
	}
	file, err := state.Raw(ctx, string(c.Record))
	if err != nil {
		return Detail{}, err
	}
	detail := Detail{Conflict: view(*c), Current: c.ValueIn(file)}
	detail.Kept, err = wholeKept(ctx, e, state, c)
	e.WarnOf("only the start of the kept value is shown", err)
	detail.Other, err = wholeOther(ctx, e, c)
	e.WarnOf("only the start of the other value is shown", err)
	detail.Diff = text.Diff(string(detail.Kept), string(detail.Other))
	_, detail.Instead = beyondEditing(c, detail.Other)
	return detail, nil
}

func find(ctx context.Context, state *gitstore.Snapshot, in Ref) (*model.Conflict, error) {
	id, err := state.ResolveID(ctx, model.KindConflict, in.ID)
	if err != nil {
		return nil, err
	}
	c, err := state.Get[model.Conflict](ctx, model.KindConflict.PathOf(id))
	if c == nil && err == nil {
		// The index may be newer than the snapshot.
		err = model.ExitNotFound.Errorf(gitstore.CodeNotFound, "there is no conflict %q", in.ID).WithFix("git decapod conflict list")
	}
	return c, err
}

func wholeOther(ctx context.Context, e *env.Env, c *model.Conflict) (model.Text, error) {
	if !model.MayBeExcerpt(c.Other) {
		return c.Other, nil
	}
	return whole(ctx, e.Store.At(c.Local), c, c.Other)
}

// wholeKept looks in the merge that wrote the conflict.
func wholeKept(ctx context.Context, e *env.Env, state *gitstore.Snapshot, c *model.Conflict) (model.Text, error) {
	if !model.MayBeExcerpt(c.Kept) {
		return c.Kept, nil
	}
	var first model.OID
	if err := state.History(ctx, []string{c.Path()}, 0, func(r gitstore.Revision) { first = r.Commit }); first == "" || err != nil {
		return c.Kept, err
	}
	return whole(ctx, e.Store.At(first), c, c.Kept)
}

// whole returns the value that an excerpt was cut from, or the excerpt and an error.
func whole(ctx context.Context, then *gitstore.Snapshot, c *model.Conflict, excerpt model.Text) (model.Text, error) {
	file, err := then.Raw(ctx, string(c.Record))
	if value := c.ValueIn(file); err == nil && model.IsExcerptOf(excerpt, value) {
		return value, nil
	}
	return excerpt, model.ExitNotFound.Errorf("value_not_found", "the whole value is not in state commit %s as this clone has it", then.Commit.Short()).
		WithFix("%s", c.KeepCommand())
}
