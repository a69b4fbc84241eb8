package gitstore

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"git-decapod/internal/atomicfile"
	"git-decapod/model"
)

const (
	documentsSchema = `CREATE VIRTUAL TABLE words USING fts5(title, heading, body, terms, content='', tokenize='porter unicode61 remove_diacritics 2')`
	// An index that is this old is removed when another is built. If it is still wanted, it is built again.
	documentsKept = 7 * 24 * time.Hour
)

// Document is a passage that can be searched for. Words weigh more in its title and heading.
// Terms are further words to find it by.
type Document struct{ Title, Heading, Body, Terms string }

// DocumentIndex scores documents, and keeps the last index that it used open. The zero value is ready for use.
type DocumentIndex struct {
	mu   sync.Mutex
	path string
	db   *sql.DB
}

// Score returns each document's BM25 score for any of the words, by their
// stems: zero for no match, and more for a better one.
//
// The index is kept in dir under a digest of the text, so it is never stale
// and never written twice. With no dir, or one that fails, it is built in memory.
func (x *DocumentIndex) Score(ctx context.Context, dir string, documents []Document, words []string) ([]float64, error) {
	if dir == "" {
		return scoreAfresh(ctx, "", documents, words)
	}
	parts := append(make([]string, 0, 1+4*len(documents)), documentsSchema)
	for _, d := range documents {
		parts = append(parts, d.Title, d.Heading, d.Body, d.Terms)
	}
	path := filepath.Join(dir, model.Digest(parts...)+".db")
	if scores, err := x.scoreStored(ctx, path, len(documents), words); err == nil {
		return scores, nil
	}
	return scoreAfresh(ctx, path, documents, words)
}

func (x *DocumentIndex) scoreStored(ctx context.Context, path string, count int, words []string) ([]float64, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.path != path {
		x.drop()
		// It is not mapped: SQLite would not notice if a file that it takes to be immutable were cut short.
		db, err := openOnDisk(path, "mode=ro&immutable=1")
		if err != nil {
			return nil, err
		}
		x.path, x.db = path, db
	}
	scores, err := score(ctx, x.db, count, words)
	if err != nil {
		x.drop()
	}
	return scores, err
}

// Close releases the index that is open.
func (x *DocumentIndex) Close() {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.drop()
}

func (x *DocumentIndex) drop() {
	if x.db != nil {
		_ = x.db.Close()
	}
	x.path, x.db = "", nil
}

func scoreAfresh(ctx context.Context, path string, documents []Document, words []string) ([]float64, error) {
	db, err := openMemory()
	if err != nil {
		return nil, err
	}
	defer db.Close()
	if err := indexDocuments(ctx, db, documents); err != nil {
		return nil, fromIndex(err)
	}
	if path != "" {
		// Without the file, the next search is only slower.
		_ = saveDocuments(ctx, db, path)
	}
	scores, err := score(ctx, db, len(documents), words)
	return scores, fromIndex(err)
}

func indexDocuments(ctx context.Context, db *sql.DB, documents []Document) error {
	// The pool has one connection, so the transaction spans these calls.
	_, err := db.ExecContext(ctx, documentsSchema+"; BEGIN")
	for i := 0; err == nil && i < len(documents); i++ {
		d := documents[i]
		_, err = db.ExecContext(ctx, `INSERT INTO words (rowid, title, heading, body, terms) VALUES (?, ?, ?, ?, ?)`, i, d.Title, d.Heading, d.Body, d.Terms)
	}
	if err == nil {
		_, err = db.ExecContext(ctx, `COMMIT`)
	}
	return err
}

// saveDocuments puts a whole index in place at once, so readers need no lock.
func saveDocuments(ctx context.Context, db *sql.DB, path string) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > documentsKept {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	return atomicfile.File{Path: path, Mode: 0o600}.Fill(func(draft *os.File) error {
		_, err := db.ExecContext(ctx, `VACUUM INTO ?`, draft.Name())
		return err
	})
}

func score(ctx context.Context, db *sql.DB, count int, words []string) ([]float64, error) {
	// Quoting keeps a word from being read as the search's own syntax.
	terms := []string{`""`}
	for _, word := range words {
		terms = append(terms, `"`+strings.ReplaceAll(word, `"`, `""`)+`"`)
	}
	rows, err := db.QueryContext(ctx, `SELECT rowid, -bm25(words, 3, 2, 1, 2) FROM words WHERE words MATCH ?`, strings.Join(terms, " OR "))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	scores := make([]float64, count)
	for rows.Next() {
		var i int
		var score float64
		if err := rows.Scan(&i, &score); err != nil {
			return nil, err
		}
		if i < 0 || i >= count {
			return nil, fmt.Errorf("there is no document %d", i)
		}
		scores[i] = score
	}
	return scores, rows.Err()
}
