package gitstore

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"git-decapod/model"
)

// recordsLayout's version changes with a new kind of record too: an older release's index has passed over those.
func recordsLayout() layout {
	return layout{"index-6.db", "building the index", recordTables, recordIndexes, (*Store).fillRecords}
}

const recordTables = `
CREATE TABLE records (n INTEGER PRIMARY KEY, path TEXT NOT NULL, kind TEXT NOT NULL, id TEXT NOT NULL,
	short TEXT NOT NULL, owner TEXT, state TEXT NOT NULL, rank TEXT NOT NULL, json BLOB, problem TEXT);
CREATE TABLE links (n INTEGER NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (n, name, value)) WITHOUT ROWID;
CREATE VIRTUAL TABLE ` + string(corpusOfTasks) + corpusColumns + `
CREATE VIRTUAL TABLE ` + string(corpusOfNodes) + corpusColumns

// The partial indexes hold all that a list of unfinished tasks reads. Each page touched
// costs a short-lived process more than the rows on it.
const recordIndexes = `
CREATE UNIQUE INDEX by_path ON records (path);
CREATE INDEX by_id ON records (id, kind, state, rank);
CREATE INDEX by_short ON records (short);
CREATE INDEX by_state ON records (kind, state, rank, id);
CREATE INDEX by_rank ON records (kind, rank, id, state);
CREATE INDEX by_owner ON records (owner, kind) WHERE owner IS NOT NULL;
CREATE INDEX unfinished ON records (kind, state, rank, id, json) WHERE state = '` + model.StateUnfinished + `';
CREATE INDEX claims ON records (id, kind, rank, json) WHERE kind = 'claims';
CREATE INDEX resolved ON records (id, kind, state) WHERE kind = 'tasks' AND state IN ` + resolvedStates + `;
CREATE INDEX by_value ON links (name, value);
CREATE INDEX dependencies ON links (n, name, value) WHERE name = '` + model.LinkDependsOn + `';`

// stateBad files a record that cannot be read.
const stateBad = "unreadable"

// row is a changed file, ready for the index.
type row struct {
	model.FileChange
	model.Entry
	json    []byte
	problem string
}

func (s *Store) fillRecords(ctx context.Context, w *indexWriter, from, to model.OID) error {
	trees, err := s.treesOf(ctx, model.Sides[model.OID]{Base: from, Local: to})
	if err != nil {
		return err
	}
	change, err := s.Diff(ctx, trees.Base, trees.Local)
	if err != nil {
		return err
	}
	files := filingOrder(change)
	return s.readEach(ctx, len(files), func(i int) model.OID { return files[i].New.ID },
		func(i int, data []byte) *row {
			r := &row{FileChange: *files[i].FileChange}
			if r.New.ID != "" {
				r.decode(data)
			}
			return r
		},
		func(r *row) error { r.store(w); return w.err })
}

type filed struct {
	*model.FileChange
	corpus corpus
	stamp  string
}

// filingOrder returns the records by corpus, and then by the time in their ids. That numbers
// them by age, and keeps the recent ones, which are read most, on few pages.
func filingOrder(change model.Change) []filed {
	files := make([]filed, 0, len(change))
	for i, file := range change {
		if kind := model.KindOf(file.Path); slices.Contains(model.RecordKinds(), kind) {
			files = append(files, filed{&change[i], corpusOf(kind), file.Path[strings.LastIndexByte(file.Path, '_')+1:]})
		}
	}
	slices.SortFunc(files, func(a, b filed) int { return cmp.Or(cmp.Compare(a.corpus, b.corpus), cmp.Compare(a.stamp, b.stamp)) })
	return files
}

func (r *row) decode(data []byte) {
	record, err := model.Decode(r.Path, data)
	if err == nil {
		r.Entry = record.Entry()
		// This encoder also prints results, so what it refuses here, such as a time zone of 24 hours, cannot fail a whole list.
		r.json, err = json.Marshal(record)
	}
	if err != nil {
		// It keeps its id, so that asking for it gives the cause. As a claim, it never lapses.
		id := model.ID(strings.TrimSuffix(path.Base(r.Path), path.Ext(r.Path)))
		r.Entry, r.json, r.problem = model.Entry{State: stateBad, Rank: "never"}, nil, err.Error()
		if id.Valid() && model.KindOf(r.Path).PathOf(id) == r.Path {
			r.ID = id
		}
	}
}

func (r *row) store(w *indexWriter) {
	corpus := string(corpusOf(model.KindOf(r.Path)))
	if r.Old.ID != "" {
		const n = `(SELECT n FROM records WHERE path = ?)`
		if corpus != "" {
			w.exec(`DELETE FROM `+corpus+` WHERE rowid = `+n, r.Path)
		}
		w.exec(`DELETE FROM links WHERE n = `+n, r.Path)
		w.exec(`DELETE FROM records WHERE path = ?`, r.Path)
	}
	if r.New.ID == "" {
		return
	}
	result := w.exec(`INSERT INTO records (path, kind, id, short, owner, state, rank, json, problem) VALUES (?, ?, ?, ?, nullif(?, ''), ?, ?, ?, ?)`,
		r.Path, string(model.KindOf(r.Path)), string(r.ID), r.ID.Short(), string(r.Owner), r.State, r.Rank, r.json, r.problem)
	if w.err != nil {
		return
	}
	n, _ := result.LastInsertId()
	for _, link := range r.Links {
		w.exec(`INSERT OR IGNORE INTO links VALUES (?, ?, ?)`, n, link.Name, link.Folded())
	}
	if corpus != "" {
		w.exec(`INSERT INTO `+corpus+` (rowid, title, body) VALUES (?, ?, ?)`, n, string(r.Title), string(r.Body))
	}
}
