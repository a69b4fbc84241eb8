package gitstore

import (
	"context"
	"strings"

	"git-decapod/model"
)

// FindStarting is Find for the records whose short id starts with some text,
// or whose whole id does if the text has got past its kind.
func (s *Snapshot) FindStarting[T any](ctx context.Context, kind model.RecordKind, start string, q Query) ([]T, error) {
	if start == "" {
		return s.Find[T](ctx, kind, q)
	}
	start = strings.ToLower(start)
	column := "short"
	if prefix, rest, whole := strings.Cut(start, "_"); whole {
		column, start = "id", prefix+"_"+strings.ToUpper(rest)
	}
	var st statement
	st.add(`SELECT r.json FROM records r INDEXED BY by_` + column)
	st.where(kind, q)
	st.add(`AND r.`+column+` >= ? AND r.`+column+` < ?`, start, start+"~")
	// The first few by age would share more of their id than all of them do, and a shell inserts what they share.
	st.add(`ORDER BY r.short`)
	st.limit(q)
	return s.collect(ctx, &st, scanRecord[T])
}
