package gitstore

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"

	"git-decapod/model"
)

// changesLayout lists what each commit did to each file, parents first. It has a file of its own
// and is filled only when a history is asked for, so that no write waits for it.
func changesLayout() layout {
	return layout{
		"changes-1.db", "reading the history",
		`CREATE TABLE changes (n INTEGER PRIMARY KEY, path TEXT NOT NULL, state TEXT NOT NULL, old TEXT NOT NULL, new TEXT NOT NULL)`,
		`CREATE INDEX by_path ON changes (path)`,
		(*Store).fillChanges,
	}
}

func (s *Store) fillChanges(ctx context.Context, w *indexWriter, from, to model.OID) error {
	if from != "" {
		if held, _ := s.Holds(ctx, to, from); !held {
			return errors.New("the history has been replaced")
		}
	}
	commits, err := s.Since(ctx, from, to, true)
	if err != nil {
		return err
	}
	// git diff-tree would be quicker, but holds all that a commit changes in memory, and has no limit on that.
	for _, commit := range commits {
		change, err := s.changeBy(ctx, commit)
		if errors.Is(err, errTreeTooLarge) {
			s.warnf("state commit %s is left out of the history: %v", commit.Short(), err)
			continue
		} else if err != nil {
			return err
		}
		for _, file := range change {
			w.exec(`INSERT INTO changes VALUES (NULL, ?, ?, ?, ?)`, file.Path, commit, file.Old.ID, file.New.ID)
		}
		if w.err != nil {
			return w.err
		}
	}
	return nil
}

// changeBy returns what a commit did. Of a merge, that is only what it took from neither parent.
func (s *Store) changeBy(ctx context.Context, commit model.OID) (own model.Change, err error) {
	parents, err := s.Parents(ctx, commit)
	if err != nil {
		return nil, err
	}
	parents = append(parents, "", "")
	trees, err := s.treesOf(ctx, model.Sides[model.OID]{Base: parents[0], Local: commit, Published: parents[1]})
	if err != nil {
		return nil, err
	}
	change, err := s.Diff(ctx, trees.Base, trees.Local)
	if err != nil || parents[1] == "" {
		return change, err
	}
	for _, file := range change {
		if other, err := s.Lookup(ctx, trees.Published, file.Path); err != nil {
			return nil, err
		} else if other != file.New.ID {
			own = append(own, file)
		}
	}
	return own, nil
}

// Revision is what one operation did to one file.
type Revision struct {
	Event
	Path          string
	Before, After []byte

	old, new model.OID
}

// History visits the revisions of the files whose paths start with any of some texts: the newest
// operation's first, and by path within each. It ends after limit operations, unless that is 0.
func (s *Snapshot) History(ctx context.Context, starts []string, limit int, visit func(Revision)) error {
	if s.Commit == "" {
		return nil
	}
	list, err := json.Marshal(starts)
	if err != nil {
		return err
	}
	var st statement
	st.add(`SELECT state, c.path, old, new FROM json_each(?) AS wanted CROSS JOIN changes c ON c.path BETWEEN value AND value || ?
		ORDER BY max(n) OVER (PARTITION BY state) DESC, c.path`, string(list), lastRune)
	changes := &Snapshot{Commit: s.Commit, store: s.store, index: &s.store.changes}
	revisions, err := changes.collect(ctx, &st, func(rows *sql.Rows, r *Revision) error { return rows.Scan(&r.Commit, &r.Path, &r.old, &r.new) })
	if err != nil {
		return err
	}
	var event Event
	for operations, i := 0, 0; i < len(revisions); i++ {
		r := revisions[i]
		if r.Commit != event.Commit {
			if operations++; limit > 0 && operations > limit {
				break
			}
			if event, err = s.store.event(ctx, r.Commit); err != nil {
				return err
			}
		}
		if r.Before, err = s.store.ReadBlob(ctx, r.old, model.MaxRecordSize); err != nil {
			return err
		}
		if r.After, err = s.store.ReadBlob(ctx, r.new, model.MaxRecordSize); err != nil {
			return err
		}
		r.Event = event
		visit(r)
	}
	return nil
}
