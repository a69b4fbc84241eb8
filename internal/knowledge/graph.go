package knowledge

import (
	"context"
	"slices"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/model"
)

// Label is a node as a graph names it.
type Label struct {
	ID     model.ID         `json:"id"`
	Type   model.NodeType   `json:"type"`
	Title  model.Text       `json:"title"`
	Status model.NodeStatus `json:"status"`
}

// LabelOf names a node.
func LabelOf(node model.Node) Label {
	return Label{ID: node.ID, Type: node.Type, Title: node.Title, Status: node.Status()}
}

// Graph is some nodes and the edges between them.
type Graph struct {
	Nodes []Label      `json:"nodes"`
	Edges []model.Edge `json:"edges"`
}

// Detail is a node with its edges, both ways, and the nodes at their other ends.
type Detail struct {
	Node
	Edges      []model.Edge `json:"edges"`
	Neighbours []Label      `json:"neighbours"`
}

// Show returns one node.
func Show(ctx context.Context, e *env.Env, in Ref) (detail Detail, err error) {
	state, err := e.State(ctx)
	if err != nil {
		return detail, err
	}
	node, err := named(ctx, state, in.ID)
	if err != nil {
		return detail, err
	}
	if detail.Node, err = view(ctx, e, state, *node); err != nil {
		return detail, err
	}
	graph, err := around(ctx, state, *node, 1)
	detail.Neighbours = graph.Nodes[1:]
	detail.Edges = slices.DeleteFunc(graph.Edges, func(edge model.Edge) bool { return edge.From != node.ID && edge.To != node.ID })
	return detail, err
}

// GraphInput names a node to draw the surroundings of. Without one it is every node that has an edge.
type GraphInput struct {
	ID    string `json:"id,omitempty"`
	Depth int    `json:"depth,omitempty"` // 0 is no limit
}

// Draw returns a graph.
func Draw(ctx context.Context, e *env.Env, in GraphInput) (Graph, error) {
	if in.Depth < 0 {
		return Graph{}, model.ExitUsage.Errorf("bad_depth", "%d is not a depth", in.Depth).WithFix("give a positive number, or 0 for no limit")
	}
	state, err := e.State(ctx)
	if err != nil {
		return Graph{}, err
	}
	if in.ID != "" {
		node, err := named(ctx, state, in.ID)
		if err != nil {
			return Graph{}, err
		}
		return around(ctx, state, *node, in.Depth)
	}
	all, err := state.Find[model.Node](ctx, model.KindNode, gitstore.Query{})
	graph, joined := graphOf(all), map[model.ID]bool{}
	for _, edge := range graph.Edges {
		joined[edge.From], joined[edge.To] = true, true
	}
	graph.Nodes = slices.DeleteFunc(graph.Nodes, func(label Label) bool { return !joined[label.ID] })
	return graph, err
}

// around returns a node, which comes first, and those within some edges of it either way.
func around(ctx context.Context, state *gitstore.Snapshot, start model.Node, depth int) (Graph, error) {
	nodes, seen := []model.Node{start}, map[model.ID]bool{start.ID: true}
	for level, step := nodes, 0; len(level) > 0 && (depth == 0 || step < depth); step++ {
		next, err := neighbours(ctx, state, level)
		if err != nil {
			return graphOf(nodes), err
		}
		level = slices.DeleteFunc(next, func(node model.Node) bool {
			known := seen[node.ID]
			seen[node.ID] = true
			return known
		})
		nodes = append(nodes, level...)
	}
	return graphOf(nodes), nil
}

func neighbours(ctx context.Context, state *gitstore.Snapshot, nodes []model.Node) ([]model.Node, error) {
	var ids []string
	var found []model.Node
	for _, node := range nodes {
		ids = append(ids, string(node.ID))
		for _, edge := range node.Edges() {
			other, err := state.NodeLookup(ctx)(edge.Other(node.ID))
			if err != nil {
				return nil, err
			}
			if other != nil {
				found = append(found, *other)
			}
		}
	}
	pointing, err := state.FindLinked[model.Node](ctx, model.KindNode, model.LinkEdge, ids)
	return append(found, pointing...), err
}

func graphOf(nodes []model.Node) Graph {
	graph, present := Graph{Nodes: []Label{}, Edges: []model.Edge{}}, map[model.ID]bool{}
	for _, node := range nodes {
		present[node.ID] = true
		graph.Nodes = append(graph.Nodes, LabelOf(node))
	}
	for _, node := range nodes {
		graph.Edges = append(graph.Edges, slices.DeleteFunc(node.Edges(), func(edge model.Edge) bool { return !present[edge.Other(node.ID)] })...)
	}
	return graph
}
