package gitstore

import (
	"context"
	"database/sql"
	"encoding/json"

	"git-decapod/model"
)

// Node returns a node, which must exist.
func (s *Snapshot) Node(ctx context.Context, id model.ID) (*model.Node, error) {
	node, err := s.Get[model.Node](ctx, model.KindNode.PathOf(id))
	if node == nil && err == nil {
		err = notFound(model.KindNode, string(id))
	}
	return node, err
}

// NodeLookup lets the model follow edges. A missing or unreadable node has none.
func (s *Snapshot) NodeLookup(ctx context.Context) model.NodeLookup {
	return func(id model.ID) (*model.Node, error) {
		node, err := s.Node(ctx, id)
		if model.HasCode(err, CodeBadRecord) || model.HasCode(err, CodeNotFound) {
			return nil, nil
		}
		return node, err
	}
}

// SearchNodes is Find for the nodes that hold all the words, the best match first.
func (s *Snapshot) SearchNodes(ctx context.Context, words string, q Query) ([]model.Node, error) {
	hits, err := s.hits(ctx, corpusOfNodes, words)
	if err != nil {
		return nil, err
	}
	var st statement
	st.add(`SELECT DISTINCT r.json FROM (`+hits.String()+`) AS hit CROSS JOIN records r ON r.n = hit.n`, hits.args...)
	st.where(model.KindNode, q)
	hits.finish(&st, q)
	return s.collect(ctx, &st, scanRecord[model.Node])
}

// MaxCounted is where Guidance stops counting the nodes that it leaves out.
const MaxCounted = 100

// Room bounds what Guidance reads.
type Room struct {
	Nodes int
	// With a Size, it also stops once the sizes of the nodes come to more than Total.
	Size  func(model.Node) int
	Total int
}

// Guidance returns what there is room for of the decisions, commitments and preferences that
// hold for some paths, or for any when there are none, and how many more there are.
// The most particular come first; among those the critical, and then the newest.
func (s *Snapshot) Guidance(ctx context.Context, paths model.Globs, room Room) (nodes []model.Node, more int, err error) {
	err = s.query(ctx, func(db *sql.DB) error {
		// Another process may renumber a record between two statements that are not in one transaction.
		tx, err := db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
		if err != nil {
			return fromIndex(err)
		}
		defer func() { _ = tx.Rollback() }()
		found := shelved{paths: paths, want: room.Nodes + MaxCounted, seen: map[int64]bool{}, overlaps: map[string]bool{"": true}}
		for _, shelf := range model.ShelvesFor(paths) {
			if err := found.take(tx, shelf); err != nil {
				return fromIndex(err)
			}
		}
		nodes, err = room.fill(tx, found.numbers[:min(len(found.numbers), room.Nodes)])
		more = min(len(found.numbers)-len(nodes), MaxCounted)
		return fromIndex(err)
	})
	return nodes, more, err
}

func (r Room) fill(tx *sql.Tx, numbers []int64) (nodes []model.Node, err error) {
	if len(numbers) == 0 {
		return nil, nil
	}
	list, err := json.Marshal(numbers)
	if err != nil {
		return nil, err
	}
	rows, err := tx.Query(`SELECT r.json FROM json_each(?) AS wanted CROSS JOIN records r ON r.n = wanted.value`, string(list))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for r.Total >= 0 && rows.Next() {
		var node model.Node
		if err := scanRecord(rows, &node); err != nil {
			return nil, err
		}
		if nodes = append(nodes, node); r.Size != nil {
			r.Total -= r.Size(node)
		}
	}
	return nodes, rows.Err()
}

// shelved gathers the numbers of nodes that bear on some paths, from the index of links alone.
type shelved struct {
	paths    model.Globs
	want     int
	numbers  []int64
	seen     map[int64]bool
	overlaps map[string]bool // by pattern
}

func (f *shelved) take(tx *sql.Tx, shelf model.Shelf) error {
	if len(f.numbers) == f.want {
		return nil
	}
	from, to := shelf.Range()
	rows, err := tx.Query(`SELECT n, value FROM links INDEXED BY by_value WHERE name = ? AND value > ? AND value < ? ORDER BY value DESC`,
		model.LinkScope, string(from), string(to))
	if err != nil {
		return err
	}
	defer rows.Close()
	for len(f.numbers) < f.want && rows.Next() {
		var n int64
		var filing string
		if err := rows.Scan(&n, &filing); err != nil {
			return err
		}
		pattern := model.Filing(filing).Pattern()
		if _, known := f.overlaps[pattern]; !known {
			f.overlaps[pattern] = len(f.paths) == 0 || model.Globs{pattern}.Overlaps(f.paths)
		}
		if f.overlaps[pattern] && !f.seen[n] {
			f.numbers, f.seen[n] = append(f.numbers, n), true
		}
	}
	return rows.Err()
}
