// Package trace reads the history of the state.
package trace

import (
	"context"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/text"
	"git-decapod/model"
)

// LogInput selects the operations on one record. Without an id that is the
// workspace's task, or outside a workspace every record.
type LogInput struct {
	ID    string `json:"id,omitempty"`
	All   bool   `json:"all,omitempty"` // every record, even in a workspace
	Limit int    `json:"limit,omitempty"`
}

// Entry is one operation. In a record's history it comes with what it changed.
type Entry struct {
	gitstore.Event
	Changes []Change `json:"changes,omitempty"`
}

// Change is what an operation did to one record.
type Change struct {
	Path string `json:"path"`
	Diff string `json:"diff"`
}

// Log returns operations, the newest first.
func Log(ctx context.Context, e *env.Env, in LogInput) ([]Entry, error) {
	if err := env.CheckLimit(in.Limit); err != nil {
		return nil, err
	}
	if in.All && in.ID != "" {
		return nil, model.ExitUsage.Errorf("usage", "--all is for every record, and one was named").WithFix("leave out one of the two")
	}
	if in.ID == "" && !in.All && e.Workspace != nil {
		in.ID = string(e.Workspace.Task)
		e.Notef("showing this workspace's task; --all shows every operation")
	}
	state, err := e.State(ctx)
	if err != nil {
		return nil, err
	}
	if in.ID == "" {
		return e.Limited(in.Limit, func(limit int) ([]Entry, error) {
			events, err := state.Trace(ctx, limit)
			entries := make([]Entry, len(events))
			for i, event := range events {
				entries[i].Event = event
			}
			return entries, err
		})
	}
	paths, err := pathsOf(ctx, state, in.ID)
	if err != nil {
		return nil, err
	}
	return e.Limited(in.Limit, func(limit int) ([]Entry, error) {
		entries := []Entry{}
		err := state.History(ctx, paths, limit, func(revision gitstore.Revision) { entries = extend(entries, revision) })
		return entries, err
	})
}

// OfTasks is Log for many tasks at once.
func OfTasks(ctx context.Context, state *gitstore.Snapshot, ids []model.ID) (map[model.ID][]Entry, error) {
	var paths []string
	for _, id := range ids {
		paths = append(paths, taskPaths(id)...)
	}
	logs := make(map[model.ID][]Entry, len(ids))
	return logs, state.History(ctx, paths, 0, func(revision gitstore.Revision) {
		id := model.ID(model.FiledUnder(revision.Path))
		logs[id] = extend(logs[id], revision)
	})
}

// extend adds a revision to a log that has only newer operations, or its own.
func extend(log []Entry, revision gitstore.Revision) []Entry {
	if len(log) == 0 || log[len(log)-1].Commit != revision.Commit {
		log = append(log, Entry{Event: revision.Event})
	}
	last := &log[len(log)-1]
	last.Changes = append(last.Changes, Change{Path: revision.Path, Diff: text.Diff(string(revision.Before), string(revision.After))})
	return log
}

// pathsOf returns where the state keeps a record; for a task, all that belongs to it.
func pathsOf(ctx context.Context, state *gitstore.Snapshot, name string) ([]string, error) {
	id, err := state.ResolveID(ctx, model.KindTask, name)
	if err == nil {
		return taskPaths(id), nil
	}
	if !model.HasCode(err, gitstore.CodeNotFound) {
		return nil, err
	}
	for _, kind := range []model.RecordKind{model.KindNode, model.KindObligation, model.KindConflict, model.KindRun, model.KindApproval, model.KindComment} {
		if id, missing := state.ResolveID(ctx, kind, name); missing == nil {
			return state.PathsOf(ctx, kind, id)
		} else if !model.HasCode(missing, gitstore.CodeNotFound) {
			return nil, missing
		}
	}
	return nil, err
}

func taskPaths(id model.ID) []string {
	return []string{model.KindTask.PathOf(id), model.KindClaim.PathOf(id), model.KindUnit.PathOf(id), model.CommentsOf(id)}
}
