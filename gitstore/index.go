package gitstore

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	_ "modernc.org/sqlite" // the "sqlite" driver

	"git-decapod/model"
)

// A layout is what one index holds.
type layout struct {
	file  string // carries the schema's version, so that two releases never share one
	doing string // what a user is told while it is filled
	// The indexes are made once the tables are filled, which is quicker and keeps each one's pages together.
	tables, indexes string
	// fill adds what has changed from one commit of the state, or none, to another.
	fill func(s *Store, ctx context.Context, w *indexWriter, from, to model.OID) error
}

const stampTable = `CREATE TABLE stamp (state TEXT NOT NULL); INSERT INTO stamp VALUES ('');`

// Index answers the questions that would otherwise read every record. It is a
// cache, stamped with the state commit that it reflects.
type Index struct {
	layout
	store *Store
	// aside is set for a state that is not the local one. Its index is not kept.
	aside bool

	mu    sync.Mutex
	db    *sql.DB
	info  fs.FileInfo // the one that db has open
	stamp model.OID   // what the database was last seen to reflect
	ready bool
	// prepared spares a process that serves many operations from compiling each statement again.
	prepared statements
}

// indexError is a failure of the cache itself, which a rebuild cures.
type indexError struct{ error }

func (e indexError) Unwrap() error { return e.error }

func fromIndex(err error) error {
	if err == nil {
		return nil
	}
	return indexError{fmt.Errorf("the index: %w", err)}
}

// query runs work on an index that is at least as new as the snapshot. When the
// file fails it is rebuilt, and where it cannot be written it is built for this process alone.
func (s *Snapshot) query(ctx context.Context, work func(db *sql.DB) error) error {
	ix := cmp.Or(s.index, &s.store.index)
	ways := []func() (*sql.DB, error){ix.openFile, ix.recreateFile, openTemporary, openMemory}
	if ix.aside {
		ways = ways[len(ways)-2:]
	}
	ix.mu.Lock()
	defer ix.mu.Unlock()
	var err error
	for _, open := range ways {
		if ix.db == nil {
			ix.db, err = open()
			ix.prepared.on = ix.db
		}
		if ix.db != nil {
			if err = ix.catchUp(ctx, s.Commit); err == nil {
				err = work(ix.db)
			}
		}
		if _, cache := errors.AsType[indexError](err); !cache || ctx.Err() != nil {
			return err
		}
		ix.drop()
	}
	return err
}

func (ix *Index) path() string { return filepath.Join(ix.store.LocalDir(), ix.file) }

func (ix *Index) openFile() (*sql.DB, error) {
	if _, err := ix.store.LocalFile(ix.file); err != nil {
		return nil, fromIndex(err)
	}
	ix.info, _ = os.Stat(ix.path())
	// Mapping the file spares a short-lived process a copy of each page.
	return openOnDisk(ix.path(), "_txlock=immediate&_pragma=busy_timeout(120000)&_pragma=mmap_size(1073741824)")
}

func openOnDisk(path, options string) (*sql.DB, error) {
	location := url.URL{Scheme: "file", Path: filepath.ToSlash(path), OmitHost: true, RawQuery: options}
	return openDatabase(location.String())
}

func (ix *Index) recreateFile() (*sql.DB, error) {
	if err := ix.remove(); err != nil {
		return nil, fromIndex(err)
	}
	return ix.openFile()
}

func (ix *Index) remove() error {
	return errors.Join(os.RemoveAll(ix.path()+"-journal"), os.RemoveAll(ix.path()))
}

// openTemporary spills what outgrows its cache into a file that has no name.
func openTemporary() (*sql.DB, error) { return openDatabase("") }

func openMemory() (*sql.DB, error) { return openDatabase(":memory:") }

func openDatabase(source string) (*sql.DB, error) {
	db, err := sql.Open("sqlite", source)
	if err != nil {
		return nil, fromIndex(err)
	}
	db.SetMaxOpenConns(1)
	return db, nil
}

func (ix *Index) drop() {
	if ix.db != nil {
		_ = ix.db.Close()
	}
	ix.db, ix.info, ix.prepared, ix.ready = nil, nil, statements{}, false
}

// takeOver keeps an earlier index's connection, unless its file has been replaced.
func (ix *Index) takeOver(earlier *Index) {
	if now, err := os.Stat(ix.path()); err != nil || !os.SameFile(now, earlier.info) {
		earlier.close()
		return
	}
	ix.db, ix.info, ix.prepared = earlier.db, earlier.info, earlier.prepared
}

func (ix *Index) close() {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	ix.drop()
}

// follow brings an existing index up to a write that has just been made, which
// keeps that cost off the next read. A failure is left for that read to mend.
func (ix *Index) follow(ctx context.Context, commit model.OID) {
	if _, err := os.Stat(ix.path()); err == nil {
		_ = ix.store.At(commit).query(ctx, func(*sql.DB) error { return nil })
	}
}

func (ix *Index) catchUp(ctx context.Context, commit model.OID) error {
	if ix.ready && ix.stamp == commit {
		return nil
	}
	// Without the table this fails, and advance creates it.
	if err := ix.db.QueryRow(`SELECT state FROM stamp`).Scan(&ix.stamp); err != nil || ix.stamp != commit {
		if err := ix.advance(ctx, commit); err != nil {
			return err
		}
	}
	ix.ready = true
	return nil
}
