// Package knowledge holds what a project remembers: the federation's nodes, and the preferences among them.
package knowledge

import (
	"context"
	"slices"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/model"
)

// Class says how much weight a preference has.
type Class string

// An advisory preference may be set by anybody. A procedural one has evidence and a maintainer's approval.
const (
	Advisory   Class = "advisory"
	Procedural Class = "procedural"
)

// Node is a node as operations return it: the record, and what is derived about it.
type Node struct {
	model.Node
	Status model.NodeStatus `json:"status"`
	Class  Class            `json:"class,omitempty"` // of a preference
	Stale  bool             `json:"stale"`
	// StaleSources are the cited files whose pinned text is no longer there.
	StaleSources []model.Text `json:"stale_sources,omitempty"`
}

// Ref names a node.
type Ref struct {
	ID string `json:"id"`
}

// views derives what is known of some nodes, reading each cited file once.
func views(ctx context.Context, e *env.Env, state *gitstore.Snapshot, records ...model.Node) ([]Node, error) {
	var promotions []model.Key
	for _, record := range records {
		if record.Promoted {
			promotions = append(promotions, record.PromotionKey())
		}
	}
	approved, err := judge.Approved(ctx, e, state, promotions)
	if err != nil {
		return nil, err
	}
	cited := newFiles(e)
	nodes := make([]Node, len(records))
	for i, record := range records {
		node := Node{Node: record, Status: record.Status(), StaleSources: cited.stale(ctx, record.Sources)}
		if node.Stale = len(node.StaleSources) > 0; record.Promoted && approved[record.PromotionKey()] {
			node.Class = Procedural
		} else if record.Type == model.NodePreference {
			node.Class = Advisory
		}
		nodes[i] = node
	}
	return nodes, nil
}

func view(ctx context.Context, e *env.Env, state *gitstore.Snapshot, record model.Node) (Node, error) {
	nodes, err := views(ctx, e, state, record)
	if err != nil {
		return Node{}, err
	}
	return nodes[0], nil
}

func named(ctx context.Context, state *gitstore.Snapshot, name string) (*model.Node, error) {
	id, err := state.ResolveID(ctx, model.KindNode, name)
	if err != nil {
		return nil, err
	}
	return state.Node(ctx, id)
}

// ListInput selects nodes: by default, those that hold.
type ListInput struct {
	Type   string   `json:"type,omitempty"`
	Status string   `json:"status,omitempty"`
	All    bool     `json:"all,omitempty"`
	Paths  []string `json:"paths,omitempty"` // only those that bear on one of these
	Stale  bool     `json:"stale,omitempty"`
	Limit  int      `json:"limit,omitempty"`
}

func holding() []string { return []string{string(model.NodeActive), string(model.NodeDisputed)} }

func (in ListInput) query() (q gitstore.Query, err error) {
	every := append(holding(), string(model.NodeSuperseded), string(model.NodeDeprecated))
	q.Newest, q.States = true, holding()
	switch status := strings.ToLower(in.Status); {
	case slices.Contains(every, status):
		q.States = []string{status}
	case status != "":
		return q, model.ExitUsage.Errorf("bad_status", "%q is not a node's status", in.Status).WithFix("%s", model.OneOf(in.Status, every...))
	case in.All:
		q.States = every
	}
	if kind := strings.ToLower(in.Type); kind != "" {
		q.Links, err = []model.Link{{Name: model.LinkKind, Value: kind}}, model.NodeType(kind).Check()
	}
	return q, err
}

// List returns nodes, the newest first.
func List(ctx context.Context, e *env.Env, in ListInput) ([]Node, error) {
	return in.list(ctx, e, func(state *gitstore.Snapshot, q gitstore.Query) ([]model.Node, error) {
		return state.Find[model.Node](ctx, model.KindNode, q)
	})
}

// SearchInput is a search among nodes.
type SearchInput struct {
	ListInput
	Query string `json:"query"`
}

// Search returns the nodes that hold all the words, the best match first.
func Search(ctx context.Context, e *env.Env, in SearchInput) ([]Node, error) {
	if err := model.Text(in.Query).Require("query"); err != nil {
		return nil, err
	}
	return in.list(ctx, e, func(state *gitstore.Snapshot, q gitstore.Query) ([]model.Node, error) {
		return state.SearchNodes(ctx, in.Query, q)
	})
}

func (in ListInput) list(ctx context.Context, e *env.Env, find func(*gitstore.Snapshot, gitstore.Query) ([]model.Node, error)) ([]Node, error) {
	q, err := in.query()
	if err != nil {
		return nil, err
	}
	paths, err := model.ParsePaths(in.Paths)
	if err != nil {
		return nil, err
	}
	state, err := e.State(ctx)
	if err != nil {
		return nil, err
	}
	if err := e.WarnOfUnreadable(ctx, state, model.KindNode); err != nil {
		return nil, err
	}
	return e.Limited(in.Limit, func(limit int) ([]Node, error) {
		if len(paths) == 0 && !in.Stale {
			q.Limit = limit
		}
		records, err := find(state, q)
		if err != nil {
			return nil, err
		}
		records = slices.DeleteFunc(records, func(node model.Node) bool {
			return len(paths) > 0 && len(node.Paths) > 0 && !node.Bounds().Overlaps(paths)
		})
		nodes, err := views(ctx, e, state, records...)
		return slices.DeleteFunc(nodes, func(node Node) bool { return in.Stale && !node.Stale }), err
	})
}

// Guidance returns what there is room for of the decisions, commitments and preferences
// that hold for some paths, and how many more there are, up to gitstore.MaxCounted.
func Guidance(ctx context.Context, e *env.Env, state *gitstore.Snapshot, paths model.Globs, room gitstore.Room) ([]Node, int, error) {
	records, more, err := state.Guidance(ctx, paths, room)
	if err != nil {
		return nil, 0, err
	}
	nodes, err := views(ctx, e, state, records...)
	return oncePerKey(nodes), more, err
}
