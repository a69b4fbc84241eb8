package gitstore

import (
	"cmp"
	"context"
	"database/sql"

	"git-decapod/model"
)

// advance applies the difference between the stamp and the state as it is
// now. That is read under the database's own lock, so the index never goes back.
func (ix *Index) advance(ctx context.Context, wanted model.OID) error {
	defer ix.store.options.Progress.Begin(ix.doing)()
	if _, err := ix.db.Exec(`PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16000`); err != nil {
		return fromIndex(err)
	}
	tx, err := ix.db.Begin()
	if err != nil {
		return fromIndex(err)
	}
	defer func() { _ = tx.Rollback() }()
	w := &indexWriter{prepared: statements{on: tx}}
	var stamp model.OID
	fresh := tx.QueryRow(`SELECT state FROM stamp`).Scan(&stamp) != nil
	if fresh {
		if _, err := tx.Exec(stampTable + ix.tables); err != nil {
			return fromIndex(err)
		}
	}
	target := wanted
	if !ix.aside {
		local, err := ix.store.Resolve(ctx, StateRef)
		if err != nil {
			return err
		}
		target = cmp.Or(local, wanted)
	}
	if _, err := ix.store.At(target).root(ctx); err != nil {
		return err
	}
	if err := ix.fill(ix.store, ctx, w, stamp, target); err != nil && stamp != "" {
		// What is missing may belong to the old stamp alone.
		return fromIndex(err)
	} else if err != nil {
		return err
	}
	if fresh {
		if _, err := tx.Exec(ix.indexes); err != nil {
			return fromIndex(err)
		}
	}
	if _, err := tx.Exec(`UPDATE stamp SET state = ?`, target); err != nil {
		return fromIndex(err)
	}
	ix.stamp = target
	return fromIndex(tx.Commit())
}

// indexWriter keeps the first error.
type indexWriter struct {
	prepared statements
	err      error
}

func (w *indexWriter) exec(query string, args ...any) (result sql.Result) {
	if w.err != nil {
		return nil
	}
	prepared, err := w.prepared.get(query)
	if err == nil {
		result, err = prepared.Exec(args...)
	}
	w.err = fromIndex(err)
	return result
}

// statements compiles each query once, for a connection or a transaction.
type statements struct {
	on interface {
		Prepare(query string) (*sql.Stmt, error)
	}
	known map[string]*sql.Stmt
}

const maxPrepared = 128

func (s *statements) get(query string) (*sql.Stmt, error) {
	if known := s.known[query]; known != nil {
		return known, nil
	}
	if s.known == nil || len(s.known) == maxPrepared {
		for _, old := range s.known {
			_ = old.Close()
		}
		s.known = map[string]*sql.Stmt{}
	}
	prepared, err := s.on.Prepare(query)
	if err == nil {
		s.known[query] = prepared
	}
	return prepared, err
}
