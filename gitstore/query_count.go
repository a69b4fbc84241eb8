package gitstore

import (
	"context"
	"database/sql"
)

// CountTasks returns how many tasks a query without words selects, and decodes none of them.
func (s *Snapshot) CountTasks(ctx context.Context, q TaskQuery) (int, error) {
	var st statement
	selected := q.statement(nil)
	st.add(`SELECT count(*) FROM (`+selected.String()+`)`, selected.args...)
	counts, err := s.collect(ctx, &st, func(rows *sql.Rows, n *int) error { return rows.Scan(n) })
	if err != nil {
		return 0, err
	}
	return counts[0], nil
}
