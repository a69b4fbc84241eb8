package gitstore

import (
	"bufio"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"io"
	"strings"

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
	var request strings.Builder
	for _, commit := range commits {
		request.WriteString(string(commit) + "\n")
	}
	// With -c, a merge lists only what differs from every parent. With -t, directories count towards the limit.
	diff := s.repo.Git("diff-tree", "--stdin", "--root", "-t", "-c", "--raw", "--no-abbrev", "--no-renames", "-z")
	return diff.Stdin(strings.NewReader(request.String())).Read(ctx, func(out *bufio.Reader) error { return storeChanges(out, w) })
}

// storeChanges reads a commit's id, and then for each file each parent's mode and the commit's, their objects, and the path.
func storeChanges(diffs *bufio.Reader, w *indexWriter) error {
	var commit string
	for budget := 0; w.err == nil; budget-- {
		head, err := diffs.ReadString(0)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		sides := strings.Fields(strings.TrimLeft(head, ":"))
		parents := len(sides)/2 - 1
		if head[0] != ':' {
			commit, budget = strings.TrimSuffix(head, "\x00"), maxStateEntries
			continue
		}
		if budget < 0 {
			return model.ExitFailed.Errorf(CodeStateTooLarge, "state commit %s changes more than %d files and directories", commit, maxStateEntries).
				WithFix("git decapod log --all")
		}
		path, err := diffs.ReadString(0)
		if err != nil {
			return err
		}
		blob := func(side int) string {
			if !strings.HasPrefix(sides[side], "1") || sides[side] == "160000" {
				return ""
			}
			return sides[parents+1+side]
		}
		if old, current := blob(0), blob(parents); old != "" || current != "" {
			w.exec(`INSERT INTO changes VALUES (NULL, ?, ?, ?, ?)`, strings.TrimSuffix(path, "\x00"), commit, old, current)
		}
	}
	return w.err
}

// Revision is what one operation did to one file. Of a merge, that is only what it took from neither parent.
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
	revisions, err := collect(ctx, &Snapshot{Commit: s.Commit, store: s.store, index: &s.store.changes}, &st,
		func(rows *sql.Rows, r *Revision) error { return rows.Scan(&r.Commit, &r.Path, &r.old, &r.new) })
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
