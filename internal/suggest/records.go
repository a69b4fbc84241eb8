package suggest

import (
	"context"
	"fmt"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/model"
)

// most bounds the ids that one query offers. Each further letter leaves a thirty-second of them.
const most = 100

func inState(find func(ctx context.Context, state *gitstore.Snapshot, typed string) ([]Candidate, error)) Source {
	return func(ctx context.Context, e *env.Env, typed string) ([]Candidate, error) {
		if e.Repo == nil {
			return nil, nil
		}
		state, err := e.Store.Stored(ctx)
		if err != nil || state.Commit == "" {
			return nil, err
		}
		return find(ctx, state, typed)
	}
}

// records offers ids in their short form, unless a whole one has been begun.
func records[T any](kind model.RecordKind, q gitstore.Query, describe func(T) (model.ID, model.Text)) Source {
	q.Limit = most
	return inState(func(ctx context.Context, state *gitstore.Snapshot, typed string) ([]Candidate, error) {
		found, err := state.FindStarting[T](ctx, kind, typed, q)
		return each(found, func(record T) Candidate {
			id, about := describe(record)
			if strings.Contains(typed, "_") {
				return Candidate{string(id), string(about)}
			}
			return Candidate{id.Short(), string(about)}
		}), err
	})
}

// Tasks offers the tasks in some of the index's states.
func Tasks(states ...string) Source {
	return records(model.KindTask, gitstore.Query{States: states}, func(t model.Task) (model.ID, model.Text) { return t.ID, t.Title })
}

// Nodes offers what the project knows, the newest first.
func Nodes() Source {
	return records(model.KindNode, gitstore.Query{Newest: true}, func(n model.Node) (model.ID, model.Text) { return n.ID, n.Title })
}

// Obligations offers them with their intents.
func Obligations() Source {
	return records(model.KindObligation, gitstore.Query{Newest: true}, func(o model.Obligation) (model.ID, model.Text) { return o.ID, o.Intent })
}

// Conflicts offers those in some states, or all.
func Conflicts(states ...string) Source {
	return records(model.KindConflict, gitstore.Query{States: states, Newest: true}, func(c model.Conflict) (model.ID, model.Text) {
		return c.ID, model.Text(fmt.Sprintf("%s: %s %s", c.Cause, c.Subject.Short(), c.Field))
	})
}

// Runs offers proof runs, the newest first.
func Runs() Source {
	return records(model.KindRun, gitstore.Query{Newest: true}, func(r model.Run) (model.ID, model.Text) {
		return r.ID, model.Text(fmt.Sprintf("%s %s", r.Gate, r.Status))
	})
}

// Preferences offers the keys of those that hold.
func Preferences() Source {
	return inState(func(ctx context.Context, state *gitstore.Snapshot, _ string) (keys []Candidate, _ error) {
		nodes, err := state.FindLinked[model.Node](ctx, model.KindNode, model.LinkKeyed, []string{""})
		for _, node := range nodes {
			if node.Type == model.NodePreference && node.Holds() {
				keys = append(keys, Candidate{node.Key, string(node.Title)})
			}
		}
		return keys, err
	})
}

// Agents offers the names of those that have worked here.
func Agents() Source {
	return inState(func(ctx context.Context, state *gitstore.Snapshot, _ string) ([]Candidate, error) {
		names, err := state.AgentsAtWork(ctx)
		return each(names, func(name string) Candidate { return Candidate{Word: name} }), err
	})
}
