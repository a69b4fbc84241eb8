package tasks

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/model"
)

// GraphInput names a task to draw the surroundings of. Without one it is the workspace's task, or else every task.
type GraphInput struct {
	ID string `json:"id,omitempty"`
	// All takes in the tasks that nothing waits for any more, and looks past the workspace.
	All bool `json:"all,omitempty"`
}

// Graph is some tasks, by priority and then age, and the edges between them.
type Graph struct {
	Focus model.ID    `json:"focus,omitempty"`
	Nodes []GraphNode `json:"nodes"`
	Edges []GraphEdge `json:"edges"`
}

// GraphNode is a task as a graph names it. One that is missing or unreadable has only its id and stage.
type GraphNode struct {
	ID     model.ID     `json:"id"`
	Title  model.Text   `json:"title"`
	Status model.Status `json:"status"`
	Stage  Stage        `json:"stage"`
	Waived bool         `json:"waived,omitempty"`
}

// GraphEdge leads from a task to one that it depends on, or to its parent.
type GraphEdge struct {
	From model.ID `json:"from"`
	Type string   `json:"type"`
	To   model.ID `json:"to"`
}

// The types of edge.
const (
	EdgeDependsOn = "depends_on"
	EdgeParent    = "parent"
)

// Ends returns the task that waits and the one that it waits for, as a whole does for its part.
func (e GraphEdge) Ends() (above, below model.ID) {
	if e.Type == EdgeParent {
		return e.To, e.From
	}
	return e.From, e.To
}

// Draw returns the graph of dependencies and parents.
func Draw(ctx context.Context, e *env.Env, in GraphInput) (Graph, error) {
	state, err := judge.Current(ctx, e)
	if err != nil {
		return Graph{}, err
	}
	focus, err := in.focus(ctx, e, state)
	if err != nil {
		return Graph{}, err
	}
	var q gitstore.TaskQuery
	if !in.All {
		q.States = []string{model.StateUnfinished, model.StateUnlanded}
	}
	if err := e.WarnOfUnreadable(ctx, state, model.KindTask, model.KindClaim); err != nil {
		return Graph{}, err
	}
	if focus == "" {
		tasks, err := Find(ctx, e, state, q)
		return graphOf(tasks, in.All), err
	}
	tasks, err := surroundings(ctx, e, state, focus, q.States)
	return graphOf(tasks, in.All).around(focus), err
}

// surroundings returns a task, and those in some states that it waits for or that wait for it, however indirectly.
func surroundings(ctx context.Context, e *env.Env, state *gitstore.Snapshot, focus model.ID, states []string) ([]Task, error) {
	ticket, err := state.Ticket(ctx, focus)
	if err != nil {
		return nil, err
	}
	centre, err := View(ctx, e, state, ticket)
	if err != nil {
		return nil, err
	}
	below := func(task Task) []gitstore.Query {
		queries := []gitstore.Query{{Owner: task.ID}}
		for _, id := range task.DependsOn {
			queries = append(queries, gitstore.Query{ID: id})
		}
		return queries
	}
	above := func(task Task) []gitstore.Query {
		if task.Parent == "" {
			return []gitstore.Query{dependentsOf(task.ID)}
		}
		return []gitstore.Query{dependentsOf(task.ID), {ID: task.Parent}}
	}
	all := map[model.ID]Task{focus: centre}
	for _, neighbours := range []func(Task) []gitstore.Query{below, above} {
		seen := map[model.ID]bool{focus: true}
		for queue := []Task{centre}; len(queue) > 0; queue = queue[1:] {
			for _, q := range neighbours(queue[0]) {
				if q.States = states; seen[q.ID] {
					continue
				}
				found, err := Find(ctx, e, state, gitstore.TaskQuery{Query: q})
				if err != nil {
					return nil, err
				}
				for _, task := range found {
					if !seen[task.ID] {
						seen[task.ID], all[task.ID], queue = true, task, append(queue, task)
					}
				}
			}
		}
	}
	return slices.SortedFunc(maps.Values(all), func(a, b Task) int {
		return cmp.Or(cmp.Compare(a.Priority, b.Priority), a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID))
	}), nil
}

func (in GraphInput) focus(ctx context.Context, e *env.Env, state *gitstore.Snapshot) (model.ID, error) {
	if in.ID != "" {
		return e.NamedTask(ctx, state, in.ID)
	}
	if in.All {
		return "", nil
	}
	id, err := e.CurrentTask(ctx, state)
	if id != "" {
		e.Notef("showing this workspace's task; --all shows every task")
	}
	return id, err
}

// graphOf links some tasks, or all. A dependency that is not among them is shown as missing, unless it was only left out.
func graphOf(tasks []Task, all bool) Graph {
	graph, present := Graph{Nodes: make([]GraphNode, len(tasks)), Edges: []GraphEdge{}}, make(map[model.ID]bool, len(tasks))
	for i, task := range tasks {
		graph.Nodes[i], present[task.ID] = GraphNode{ID: task.ID, Title: task.Title, Status: task.Status, Stage: task.Stage(), Waived: task.Waived}, true
	}
	for _, task := range tasks {
		expected := task.BlockedBy
		if all {
			expected = task.DependsOn
		}
		for _, id := range expected {
			if !present[id] {
				graph.Nodes, present[id] = append(graph.Nodes, GraphNode{ID: id, Stage: "missing"}), true
			}
		}
		for _, id := range task.DependsOn {
			if present[id] {
				graph.Edges = append(graph.Edges, GraphEdge{task.ID, EdgeDependsOn, id})
			}
		}
		if present[task.Parent] {
			graph.Edges = append(graph.Edges, GraphEdge{task.ID, EdgeParent, task.Parent})
		}
	}
	return graph
}

// around keeps a task, all that it waits for, and all that waits for it.
func (g Graph) around(focus model.ID) Graph {
	down, up := map[model.ID][]model.ID{}, map[model.ID][]model.ID{}
	for _, edge := range g.Edges {
		above, below := edge.Ends()
		down[above], up[below] = append(down[above], below), append(up[below], above)
	}
	kept := map[model.ID]bool{}
	for _, next := range []map[model.ID][]model.ID{down, up} {
		for queue := []model.ID{focus}; len(queue) > 0; queue = queue[1:] {
			kept[queue[0]], queue = true, append(queue, next[queue[0]]...)
			// Each edge is followed once, which also ends a cycle.
			delete(next, queue[0])
		}
	}
	return Graph{
		Focus: focus,
		Nodes: slices.DeleteFunc(g.Nodes, func(node GraphNode) bool { return !kept[node.ID] }),
		Edges: slices.DeleteFunc(g.Edges, func(edge GraphEdge) bool { return !kept[edge.From] || !kept[edge.To] }),
	}
}
