package gitstore

import (
	"context"
	"database/sql"
	"errors"
)

// ForShowing returns the same state with its lookups answered by the index, which is
// quicker than a walk of git's trees once the index is open. Its records are like
// those of Find: for showing, and not for a verdict or for writing back.
func (s *Snapshot) ForShowing() *Snapshot {
	return &Snapshot{Commit: s.Commit, store: s.store, index: s.index, tree: s.tree, showing: s.Commit != ""}
}

// lastRune sorts after all that a path can go on with.
const lastRune = "\U0010FFFF"

// shown returns the records whose paths lie in a range. When one is unreadable, it returns the others along with an error.
func (s *Snapshot) shown[T any](ctx context.Context, first, last string) (records []T, problem error) {
	var st statement
	st.add(`SELECT path, json, problem FROM records WHERE path BETWEEN ? AND ? ORDER BY path`, first, last)
	err := s.read(ctx, &st, func(rows *sql.Rows) error {
		for records, problem = nil, nil; rows.Next(); {
			var path, why string
			var data []byte
			var record T
			if err := rows.Scan(&path, &data, &why); err != nil {
				return err
			} else if why != "" {
				problem = badRecord(path, errors.New(why))
			} else if err := decodeIndexed(data, &record); err != nil {
				return err
			} else {
				records = append(records, record)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return records, problem
}
