package gitstore

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"strings"

	fastjson "github.com/segmentio/encoding/json"

	"git-decapod/model"
)

// Query selects records of one kind. Its zero fields select everything.
type Query struct {
	ID     model.ID
	Owner  model.ID
	States []string
	Links  []model.Link // all must be there
	Newest bool         // by falling rank
	Limit  int
}

func (q Query) unfinished() bool { return len(q.States) == 1 && q.States[0] == model.StateUnfinished }

// statement builds SQL in which all text from outside is a parameter.
type statement struct {
	strings.Builder
	args []any
}

func (s *statement) add(fragment string, args ...any) {
	s.WriteString(" " + fragment)
	s.args = append(s.args, args...)
}

func (s *statement) where(kind model.RecordKind, q Query) {
	s.add(`WHERE r.kind = ? AND r.json IS NOT NULL`, string(kind))
	if q.ID != "" {
		s.add(`AND r.id = ?`, string(q.ID))
	}
	if q.Owner != "" {
		s.add(`AND r.owner = ?`, string(q.Owner))
	}
	if q.unfinished() {
		// Spelled out, so that the planner can see that a partial index applies.
		s.add(`AND r.state = '` + model.StateUnfinished + `'`)
	} else if len(q.States) > 0 {
		s.add(`AND r.state IN (?` + strings.Repeat(`, ?`, len(q.States)-1) + `)`)
		for _, state := range q.States {
			s.args = append(s.args, state)
		}
	}
	for _, link := range q.Links {
		s.add(`AND EXISTS (SELECT 1 FROM links WHERE n = r.n AND name = ? AND value = ?)`, link.Name, link.Folded())
	}
}

func (q Query) order() string {
	if q.Newest {
		return `r.rank DESC, r.id DESC`
	}
	return `r.rank, r.id`
}

func (s *statement) finish(q Query) {
	s.add(`ORDER BY ` + q.order())
	s.limit(q)
}

func (s *statement) limit(q Query) {
	if q.Limit > 0 {
		// As a parameter, it would have SQLite compile the statement twice.
		s.add(`LIMIT ` + strconv.Itoa(q.Limit))
	}
}

// read runs a statement and hands over its rows: a second time, if the index has to be rebuilt.
func (s *Snapshot) read(ctx context.Context, st *statement, use func(*sql.Rows) error) error {
	return s.query(ctx, func(*sql.DB) error {
		prepared, err := cmp.Or(s.index, &s.store.index).prepared.get(st.String())
		if err != nil {
			return fromIndex(err)
		}
		rows, err := prepared.Query(st.args...)
		if err != nil {
			return fromIndex(err)
		}
		defer rows.Close()
		return fromIndex(errors.Join(use(rows), rows.Err()))
	})
}

// collect runs a statement and scans its rows. The result is never nil.
func (s *Snapshot) collect[T any](ctx context.Context, st *statement, scan func(*sql.Rows, *T) error) (all []T, err error) {
	err = s.read(ctx, st, func(rows *sql.Rows) (err error) { all, err = scanUpTo(rows, math.MaxInt, scan); return err })
	return all, err
}

func scanUpTo[T any](rows *sql.Rows, most int, scan func(*sql.Rows, *T) error) ([]T, error) {
	all := []T{}
	for len(all) < most && rows.Next() {
		var item T
		all = append(all, item)
		if err := scan(rows, &all[len(all)-1]); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Find returns the records of a kind that a query selects, by rank. They come
// from the index, without unknown fields or a claim's Lease: to change one, Get it.
func (s *Snapshot) Find[T any](ctx context.Context, kind model.RecordKind, q Query) ([]T, error) {
	var st statement
	st.add(`SELECT r.json FROM`)
	st.from(q)
	st.where(kind, q)
	st.finish(q)
	return s.collect(ctx, &st, scanRecord[T])
}

// FindLinked is Find for the records that have any of many values under one link.
func (s *Snapshot) FindLinked[T any](ctx context.Context, kind model.RecordKind, link string, values []string) ([]T, error) {
	if len(values) == 0 || s.Commit == "" {
		return nil, nil
	}
	list, err := json.Marshal(values)
	if err != nil {
		return nil, err
	}
	var st statement
	st.add(`SELECT r.json FROM (SELECT DISTINCT n FROM json_each(?) AS wanted CROSS JOIN links l INDEXED BY by_value
		ON l.name = ? AND l.value = wanted.value) AS l CROSS JOIN records r ON r.n = l.n`, string(list), link)
	st.where(kind, Query{})
	st.finish(Query{})
	return s.collect(ctx, &st, scanRecord[T])
}

func scanRecord[T any](rows *sql.Rows, record *T) error {
	var data []byte
	if err := rows.Scan(&data); err != nil {
		return err
	}
	return decodeIndexed(data, record)
}

// decodeIndexed reads a record's JSON in little more than half the time of encoding/json/v2. The record keeps parts of data.
func decodeIndexed[T any](data []byte, record *T) error {
	_, err := fastjson.Parse(data, record, fastjson.DontCopyString|fastjson.DontMatchCaseInsensitiveStructFields)
	return err
}

// from starts at a link that names one record's few neighbours, where the
// query has one, and otherwise at the records themselves.
func (s *statement) from(q Query) {
	for _, link := range q.Links {
		if link.Name == model.LinkDependsOn || link.Name == model.LinkBranch {
			s.add(`(SELECT n FROM links WHERE name = ? AND value = ?) AS l CROSS JOIN records r ON r.n = l.n`, link.Name, link.Folded())
			return
		}
	}
	// Left to itself, the planner may walk a whole kind to save a sort. That pays only when a limit ends the walk.
	switch {
	case q.ID != "":
		s.add(`records r INDEXED BY by_id`)
	case q.Owner != "":
		s.add(`records r INDEXED BY by_owner`)
	case q.unfinished():
		s.add(`records r INDEXED BY unfinished`)
	case len(q.States) == 1 || len(q.States) > 1 && q.Limit == 0:
		s.add(`records r INDEXED BY by_state`)
	default:
		s.add(`records r INDEXED BY by_rank`)
	}
}

// Problem is a record that cannot be read.
type Problem struct {
	Path    string   `json:"path"`
	ID      model.ID `json:"id,omitempty"`
	Message string   `json:"message"`
}

// Err returns the problem as the error of an operation that needs the record.
func (p Problem) Err() error { return badRecord(p.Path, errors.New(p.Message)) }

// Problems lists the unreadable records of the given kinds.
func (s *Snapshot) Problems(ctx context.Context, kinds ...model.RecordKind) ([]Problem, error) {
	var st statement
	st.add(`SELECT path, id, problem FROM records INDEXED BY by_state WHERE state = ? AND kind IN (''`, stateBad)
	for _, kind := range kinds {
		st.add(`, ?`, string(kind))
	}
	st.add(`)`)
	return s.collect(ctx, &st, func(rows *sql.Rows, p *Problem) error { return rows.Scan(&p.Path, &p.ID, &p.Message) })
}
