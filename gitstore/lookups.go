package gitstore

import (
	"context"
	"database/sql"
	"slices"

	"git-decapod/model"
)

// TaskOfBranch returns the task that is being done on a branch, or "". Once a
// task has landed or been archived, its branch's name is free again.
func (s *Snapshot) TaskOfBranch(ctx context.Context, branch string) (model.ID, error) {
	units, err := s.Find[model.Unit](ctx, model.KindUnit, Query{Links: []model.Link{{Name: model.LinkBranch, Value: branch}}})
	if err != nil {
		return "", err
	}
	for _, unit := range units {
		task, err := s.TaskLookup(ctx)(unit.Task)
		if err != nil {
			return "", err
		}
		if unit.Branch == branch && task != nil && task.Blocks() {
			return task.ID, nil
		}
	}
	return "", nil
}

// Comments returns a task's comments, oldest first. When one is unreadable, it
// returns the others along with an error.
func (s *Snapshot) Comments(ctx context.Context, task model.ID) ([]model.Comment, error) {
	comments, err := s.list[model.Comment](ctx, model.CommentsOf(task))
	slices.SortStableFunc(comments, func(a, b model.Comment) int { return a.At.Compare(b.At) })
	return append([]model.Comment{}, comments...), err
}

// PathsOf returns where the records of a kind with that id are kept.
func (s *Snapshot) PathsOf(ctx context.Context, kind model.RecordKind, id model.ID) ([]string, error) {
	var st statement
	st.add(`SELECT path FROM records WHERE id = ? AND kind = ?`, string(id), string(kind))
	return s.collect(ctx, &st, func(rows *sql.Rows, path *string) error { return rows.Scan(path) })
}
