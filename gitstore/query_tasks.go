package gitstore

import (
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"
	"time"

	"git-decapod/internal/parallel"
	"git-decapod/model"
)

// TaskQuery selects tasks. Its Owner is their parent.
type TaskQuery struct {
	Query
	Now      time.Time
	Claimed  *bool  // whether a live claim holds it
	Blocked  *bool  // whether a dependency has yet to land
	Holder   string // an actor, or an agent's name
	Priority *int
	Words    string // searched for in titles, descriptions, tags and comments; the best match comes first
}

// ReadyTasks selects up to limit of those that nobody holds and nothing blocks.
func ReadyTasks(limit int) TaskQuery {
	return TaskQuery{States: []string{model.StateUnfinished}, Limit: limit, Claimed: new(false), Blocked: new(false)}
}

// Listed is a task as lists show it: like what Find returns, not for writing back.
type Listed struct {
	model.Ticket
	BlockedBy []model.ID
}

// resolvedStates are those of a task that nothing waits for.
const resolvedStates = `('` + model.StateSettled + `', '` + model.StateArchived + `')`

// blockers counts a dependency that is missing or unreadable, as Snapshot.Blockers does.
const blockers = `FROM links l INDEXED BY dependencies WHERE l.n = r.n AND l.name = '` + model.LinkDependsOn + `' AND NOT EXISTS (
	SELECT 1 FROM records d INDEXED BY resolved WHERE d.id = l.value AND d.kind = 'tasks' AND d.state IN ` + resolvedStates + `)`

// Tasks returns the tasks that a query selects, by priority and then age.
// Each is converted as it is read, so that a long list is held in one form only.
func (s *Snapshot) Tasks[T any](ctx context.Context, q TaskQuery, convert func(*Listed) T) (tasks []T, err error) {
	var hits *hits
	if q.Words != "" {
		if hits, err = s.hits(ctx, corpusOfTasks, q.Words); err != nil {
			return nil, err
		}
	}
	err = s.read(ctx, q.statement(hits), func(rows *sql.Rows) error {
		var batches [][]T
		err := parallel.InOrder(func(yield func(parallel.Job[[]T]) bool) {
			for full := true; full; {
				raw, err := scanUpTo(rows, parallel.Batch, scanListed)
				full = yield(func() ([]T, error) {
					batch := make([]T, len(raw))
					var task Listed
					for i := 0; i < len(raw) && err == nil; i++ {
						if err = raw[i].decode(&task); err == nil {
							batch[i] = convert(&task)
						}
					}
					return batch, err
				}) && len(raw) == parallel.Batch
			}
		}, func(batch []T) error { batches = append(batches, batch); return nil })
		if tasks = []T{}; len(batches) == 1 {
			tasks = batches[0]
		} else if err == nil {
			tasks = slices.Concat(batches...)
		}
		return err
	})
	return tasks, err
}

func (q TaskQuery) statement(hits *hits) *statement {
	var st statement
	holder := model.Link{Name: model.LinkHolder, Value: q.Holder}
	st.add(`SELECT`)
	if hits != nil {
		st.add(`DISTINCT`)
	}
	st.add(`r.json, c.json, (SELECT group_concat(l.value) ` + blockers + `) FROM`)
	switch {
	case hits != nil:
		st.add(`(`+hits.String()+`) AS hit CROSS JOIN records m ON m.n = hit.n CROSS JOIN records r
			ON r.n = iif(m.kind = 'tasks', m.n, (SELECT n FROM records INDEXED BY by_id WHERE id = m.owner AND kind = 'tasks'))`, hits.args...)
	case q.Holder != "":
		st.add(`links h CROSS JOIN records held ON held.n = h.n CROSS JOIN records r INDEXED BY by_id ON r.id = held.id
			AND h.name = ? AND h.value = ?`, holder.Name, holder.Folded())
	case q.Claimed != nil && *q.Claimed:
		st.add(`records held CROSS JOIN records r INDEXED BY by_id ON r.id = held.id AND held.kind = 'claims'`)
	default:
		st.from(q.Query)
	}
	st.add(`LEFT JOIN records c INDEXED BY claims ON c.id = r.id AND c.kind = 'claims'`)
	st.where(model.KindTask, q.Query)
	if q.Holder != "" && q.Words != "" {
		st.add(`AND EXISTS (SELECT 1 FROM links WHERE n = c.n AND name = ? AND value = ?)`, holder.Name, holder.Folded())
	}
	if q.Claimed != nil {
		st.add(`AND (r.state = ? AND coalesce(c.rank > ?, 0)) = ?`, model.StateUnfinished, model.LeaseRank(q.Now), *q.Claimed)
	}
	if q.Blocked != nil {
		st.add(`AND EXISTS (SELECT 1 `+blockers+`) = ?`, *q.Blocked)
	}
	if q.Priority != nil {
		st.add(`AND r.rank >= ? AND r.rank < ?`, strconv.Itoa(*q.Priority), strconv.Itoa(*q.Priority+1))
	}
	if hits != nil {
		hits.finish(&st, q.Query)
	} else {
		st.finish(q.Query)
	}
	return &st
}

type listedRow struct{ record, claim, blockedBy []byte }

func scanListed(rows *sql.Rows, row *listedRow) error {
	return rows.Scan(&row.record, &row.claim, &row.blockedBy)
}

func (row listedRow) decode(task *Listed) error {
	*task = Listed{}
	for id := range strings.FieldsFuncSeq(string(row.blockedBy), func(r rune) bool { return r == ',' }) {
		task.BlockedBy = append(task.BlockedBy, model.ID(id))
	}
	if len(row.claim) > 0 {
		if err := decodeIndexed(row.claim, &task.Claim); err != nil {
			return err
		}
	}
	return decodeIndexed(row.record, &task.Task)
}
