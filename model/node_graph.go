package model

import (
	"slices"
)

// EdgeType says how one node bears on another.
type EdgeType string

// The types of edge. Only EdgeRelatesTo, which has no direction, may form a cycle.
const (
	EdgeRelatesTo     EdgeType = "relates_to"
	EdgeDependsOn     EdgeType = "depends_on"
	EdgeSupersedes    EdgeType = "supersedes"
	EdgeInvalidatedBy EdgeType = "invalidated_by"
)

// EdgeTypes lists every type.
func EdgeTypes() []string {
	return []string{string(EdgeRelatesTo), string(EdgeDependsOn), string(EdgeSupersedes), string(EdgeInvalidatedBy)}
}

// Check fails for a type that is not listed.
func (t EdgeType) Check() error {
	if slices.Contains(EdgeTypes(), string(t)) {
		return nil
	}
	return ExitUsage.Errorf("bad_type", "%q is not a type of edge", t).WithFix("%s", OneOf(string(t), EdgeTypes()...))
}

// Edge joins two nodes.
type Edge struct {
	From ID       `json:"from"`
	Type EdgeType `json:"type"`
	To   ID       `json:"to"`
}

// Other returns the end that is not id.
func (e Edge) Other(id ID) ID {
	if e.From == id {
		return e.To
	}
	return e.From
}

// targets returns the list in which a node keeps edges of a type. A
// supersession is kept on the old node, so that it can have only one successor.
func (n *Node) targets(t EdgeType) []ID {
	switch {
	case t == EdgeRelatesTo:
		return n.RelatesTo
	case t == EdgeDependsOn:
		return n.DependsOn
	case t == EdgeInvalidatedBy:
		return n.InvalidatedBy
	case n.SupersededBy != "":
		return []ID{n.SupersededBy}
	}
	return nil
}

func (n *Node) setTargets(t EdgeType, ids []ID) {
	switch t {
	case EdgeRelatesTo:
		n.RelatesTo = ids
	case EdgeDependsOn:
		n.DependsOn = ids
	case EdgeInvalidatedBy:
		n.InvalidatedBy = ids
	case EdgeSupersedes:
		if n.SupersededBy = ""; len(ids) > 0 {
			n.SupersededBy = ids[0]
		}
	}
}

// Edges returns the edges that are kept on this node.
func (n *Node) Edges() []Edge {
	var edges []Edge
	for _, name := range EdgeTypes() {
		for _, id := range n.targets(EdgeType(name)) {
			edge := Edge{From: n.ID, Type: EdgeType(name), To: id}
			if edge.Type == EdgeSupersedes {
				edge.From, edge.To = id, n.ID
			}
			edges = append(edges, edge)
		}
	}
	return edges
}

// NodeLookup returns a node, or nil when there is none that can be read.
type NodeLookup func(ID) (*Node, error)

func (lookup NodeLookup) cycle(from ID, t EdgeType, to ID) ([]ID, error) {
	if t == EdgeRelatesTo && from != to {
		return nil, nil
	}
	return route(to, from, lookup, func(n *Node) []ID { return n.targets(t) })
}

// Link gives a node an edge, or for EdgeSupersedes its successor.
func (n *Node) Link(t EdgeType, other *Node, lookup NodeLookup) error {
	if slices.Contains(n.targets(t), other.ID) {
		return nil
	}
	cycle, err := lookup.cycle(n.ID, t, other.ID)
	if err != nil {
		return err
	}
	if cycle != nil {
		return ExitUsage.Errorf("cycle", "that would make a cycle of %s edges: %s -> %s", t, n.ID.Short(), describeRoute(cycle)).
			WithFix("git decapod federation graph %s", n.ID.Short())
	}
	if t == EdgeSupersedes {
		if err := firstProblem(n.checkCurrent(), other.CheckHolds()); err != nil {
			return err
		}
		if n.Critical && !other.Critical {
			return ExitUsage.Errorf("weaker_successor", "node %s is critical, and its successor could be edited", n.ID.Short()).
				WithFix("%s --supersedes %s", n.addCommand(), n.ID.Short())
		}
	}
	n.setTargets(t, append(slices.Clone(n.targets(t)), other.ID))
	return nil
}

// Unlink takes away an edge, and reports whether it was there. A supersession stays for good.
func (n *Node) Unlink(t EdgeType, other ID) bool {
	had := t != EdgeSupersedes && slices.Contains(n.targets(t), other)
	if had {
		n.setTargets(t, without(n.targets(t), other))
	}
	return had
}

func without(ids []ID, id ID) []ID {
	return slices.DeleteFunc(slices.Clone(ids), func(other ID) bool { return other == id })
}

func (n *Node) checkCurrent() error {
	if n.SupersededBy == "" {
		return nil
	}
	return ExitConflict.Errorf("superseded", "node %s has been superseded by %s", n.ID.Short(), n.SupersededBy.Short()).
		WithFix("git decapod federation show %s", n.SupersededBy.Short())
}

// addCommand returns the command that records another node like this one.
func (n *Node) addCommand() string {
	command := "git decapod federation add 'TITLE' --type " + string(n.Type)
	if n.Critical {
		command += " --critical --source SOURCE"
	}
	return command
}

// CheckHolds fails for a node that is no longer in force.
func (n *Node) CheckHolds() error {
	if n.Deprecated == nil || n.SupersededBy != "" {
		return n.checkCurrent()
	}
	return ExitConflict.Errorf("deprecated", "node %s is deprecated", n.ID.Short()).WithFix("%s", n.addCommand())
}

// CheckEditable fails for a node that can only be superseded.
func (n *Node) CheckEditable() error {
	if !n.Critical || !n.Holds() {
		return n.CheckHolds()
	}
	return ExitRefused.Errorf("immutable", "%s %s cannot be edited; it changes only by supersession", n.Type, n.ID.Short()).
		WithFix("%s --supersedes %s", n.addCommand(), n.ID.Short())
}

// BreakNodeCycles takes out of a merged node the edges that the local side
// added and that close a cycle with the published side's.
func BreakNodeCycles(merged, published Node, lookup NodeLookup) (Node, []Conflict, error) {
	var conflicts []Conflict
	for _, name := range EdgeTypes() {
		t := EdgeType(name)
		for _, id := range merged.targets(t) {
			if slices.Contains(published.targets(t), id) {
				continue
			}
			cycle, err := lookup.cycle(merged.ID, t, id)
			if err != nil {
				return merged, nil, err
			}
			if cycle == nil {
				continue
			}
			conflict := newConflict(ConflictCycle, merged.Path(), name, nil, render(&[]ID{id}))
			if t == EdgeSupersedes {
				conflict = newConflict(ConflictCycle, merged.Path(), "superseded_by", nil, render(&id))
			}
			conflicts = append(conflicts, conflict)
			merged.setTargets(t, without(merged.targets(t), id))
		}
	}
	return merged, conflicts, nil
}
