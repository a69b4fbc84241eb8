package gitstore

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"git-decapod/model"
)

// maxVersions bounds the search for a record's last readable version.
const maxVersions = "--max-count=100"

// Scan decodes every record of a known kind, from the objects and not from the index.
func (s *Snapshot) Scan(ctx context.Context, each func(path string, record model.Record, problem error)) error {
	tree, err := s.root(ctx)
	if err != nil {
		return err
	}
	all, err := s.store.Diff(ctx, model.EmptyTree, tree)
	if err != nil {
		return err
	}
	var files []Stored
	for _, file := range all {
		switch {
		case model.KindOf(file.Path).New() == nil:
		case filemode.FileMode(file.New.Mode) == filemode.Submodule:
			each(file.Path, nil, errors.New("it is not a file"))
		default:
			files = append(files, Stored{file.Path, file.New.ID})
		}
	}
	return s.ReadEach(ctx, files, func(file Stored, data []byte) func() {
		record, problem := model.Decode(file.Path, data)
		return func() { each(file.Path, record, problem) }
	}, func(report func()) error { report(); return nil })
}

// RunKeyAt returns the key whose verdict reads the file at a path, or "".
func RunKeyAt(path string) model.Key {
	if key := model.Key(model.FiledUnder(path)); key.Valid() && strings.HasPrefix(path, model.RunsOf(key)) {
		return key
	}
	return ""
}

// Version is a record as a commit left it. The zero Version is none.
type Version struct {
	Commit model.OID
	Data   []byte
	Record model.Record
	Ended  bool // the record was deleted at some point since
}

// LastReadable returns the newest version of a record, in this state's history, that decodes.
func (s *Snapshot) LastReadable(ctx context.Context, path string) (Version, error) {
	commits, err := s.store.RevList(ctx, maxVersions, "--date-order", string(s.Commit), "--", path)
	ended := false
	for _, commit := range commits {
		data, err := s.store.At(commit).Raw(ctx, path)
		ended = ended || data == nil && err == nil
		if record, err := model.Decode(path, data); err == nil {
			return Version{Commit: commit, Data: data, Record: record, Ended: ended}, nil
		}
	}
	return Version{}, err
}

// peekIndex opens the index so that nothing can change it. It is nil when there is none.
func (s *Store) peekIndex() (*sql.DB, error) {
	if info, err := os.Stat(s.index.path()); errors.Is(err, os.ErrNotExist) || err == nil && info.Size() == 0 {
		return nil, nil
	}
	return openOnDisk(s.index.path(), "mode=ro&_pragma=busy_timeout(120000)")
}

func (s *Store) indexStamp() (stamp model.OID) {
	if db, _ := s.peekIndex(); db != nil {
		defer db.Close()
		_ = db.QueryRow(`SELECT state FROM stamp`).Scan(&stamp)
	}
	if !stamp.Valid() {
		return ""
	}
	return stamp
}

// CheckIndex compares the index with one built afresh from the state that it
// claims to reflect. One that is absent, or merely behind, is in order.
func (s *Store) CheckIndex(ctx context.Context) error {
	db, err := s.peekIndex()
	if db == nil {
		return err
	}
	defer db.Close()
	stamp, found, err := digestIndex(db)
	if err != nil {
		return err
	}
	if _, err := s.TreeOf(ctx, stamp); err != nil {
		return errors.New("it reflects a state that this clone does not have")
	}
	fresh := s.At(stamp)
	fresh.index = s.asideIndex()
	defer fresh.index.close()
	var wanted []byte
	err = fresh.query(ctx, func(db *sql.DB) (err error) { _, wanted, err = digestIndex(db); return err })
	if err == nil && !slices.Equal(found, wanted) {
		err = errors.New("it differs from the records")
	}
	return err
}

// digestIndex hashes all that queries read, leaving out the row numbers, which depend on the order of writes.
func digestIndex(db *sql.DB) (stamp model.OID, digest []byte, err error) {
	tx, err := db.Begin()
	if err != nil {
		return "", nil, err
	}
	defer func() { _ = tx.Rollback() }()
	var verdict string
	if err := tx.QueryRow(`SELECT state, (SELECT * FROM pragma_integrity_check LIMIT 1) FROM stamp`).Scan(&stamp, &verdict); err != nil {
		return "", nil, err
	}
	if verdict != "ok" {
		return "", nil, errors.New(verdict)
	}
	rows, err := tx.Query(`SELECT json_array(path, kind, id, short, owner, state, rank, problem, n IN (SELECT rowid FROM task_words UNION ALL SELECT rowid FROM node_words),
		(SELECT json_group_array(name || ' ' || value ORDER BY name, value) FROM links WHERE links.n = records.n)), json FROM records ORDER BY path`)
	if err != nil {
		return "", nil, err
	}
	defer rows.Close()
	hash := sha256.New()
	for rows.Next() {
		var columns, record []byte
		if err := rows.Scan(&columns, &record); err != nil {
			return "", nil, err
		}
		fmt.Fprintf(hash, "%s%s\n", columns, record)
	}
	return stamp, hash.Sum(nil), rows.Err()
}
