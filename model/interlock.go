package model

import (
	"fmt"
	"slices"
	"strings"
)

// InterlockCode names a reason not to go on.
type InterlockCode string

// The interlocks.
const (
	StoreBoundaryViolation InterlockCode = "store_boundary_violation"
	WorkspaceRequired      InterlockCode = "workspace_required"
	DecisionRequired       InterlockCode = "decision_required"
	VerificationRequired   InterlockCode = "verification_required"
)

// rank is the order of precedence, which is that in which they have to be cleared. No interlock comes last.
func (c InterlockCode) rank() int {
	return slices.Index([]InterlockCode{StoreBoundaryViolation, WorkspaceRequired, DecisionRequired, VerificationRequired, ""}, c)
}

// Obstacle is the part of an interlock that the journal keeps.
type Obstacle struct {
	Code     InterlockCode `json:"code"`
	Path     string        `json:"path,omitempty"`
	Decision ID            `json:"decision,omitempty"` // a disputed one
}

// Interlock is what stands in the way of an operation, and the command that clears it.
type Interlock struct {
	Obstacle
	Message string `json:"message"`
	Fix     string `json:"fix"`
}

// FirstInterlock returns the one that takes precedence, or nil. Any of them may be nil.
func FirstInterlock(all ...*Interlock) (first *Interlock) {
	for _, lock := range all {
		if lock != nil && (first == nil || lock.Code.rank() < first.Code.rank()) {
			first = lock
		}
	}
	return first
}

// Interlock returns what the verdict holds against an operation, or nil.
func (v Verdict) Interlock(op string) *Interlock {
	for _, finding := range v.Findings {
		if finding.Code == string(WorkspaceRequired) {
			return &Interlock{Obstacle{Code: WorkspaceRequired}, finding.Message, finding.Fix}
		}
	}
	if v.Allowed || !OpNeedsVerdict(op) {
		return nil
	}
	return &Interlock{Obstacle{Code: VerificationRequired}, Abridge(v.Objections()), v.Fix}
}

// Reaches is Match for a path that may be a directory, which ends in a slash and stands for all that is in it.
func (g Globs) Reaches(path string) bool {
	if dir, is := strings.CutSuffix(path, "/"); is {
		return len(g) > 0 && dir == "." || g.Match(dir) || g.MayMatchUnder(dir)
	}
	return g.Match(path)
}

// DecisionFacts are what it takes to tell whether some paths wait for a decision.
type DecisionFacts struct {
	Actor  Actor
	Task   ID
	Paths  []string
	Wanted Globs  // the policy's decision_paths
	Nodes  []Node // at least the disputed decisions, and the active ones for the wanted paths
}

// Interlock returns the decision that is disputed or missing, or nil.
func (f DecisionFacts) Interlock() *Interlock {
	var decided Globs
	for _, node := range f.Nodes {
		if node.Type != NodeDecision {
			continue
		}
		switch bounds := node.Bounds(); node.Status() {
		case NodeActive:
			// One that names no paths adds nothing, or any such decision would void the setting.
			decided = append(decided, bounds...)
		case NodeDisputed:
			if i := slices.IndexFunc(f.Paths, func(path string) bool { return len(bounds) == 0 || bounds.Reaches(path) }); i >= 0 {
				return f.disputed(node, f.Paths[i])
			}
		}
	}
	open := slices.DeleteFunc(slices.Clone(f.Paths), func(path string) bool { return !f.Wanted.Reaches(path) || decided.Reaches(path) })
	if len(open) == 0 {
		return nil
	}
	fix := "git decapod federation add 'WHAT WAS DECIDED' --type decision --source commit:HEAD"
	for _, pattern := range f.Wanted {
		if slices.ContainsFunc(open, Globs{pattern}.Reaches) {
			fix += " --path " + ShellWord(pattern)
		}
	}
	return &Interlock{Obstacle{Code: DecisionRequired, Path: open[0]}, "the policy wants a decision for " + Abridge(open) + ", and none is active", fix}
}

func (f DecisionFacts) disputed(node Node, path string) *Interlock {
	id, by := node.ID.Short(), node.Disputed.By
	lock := &Interlock{
		Code: DecisionRequired, Path: path, Decision: node.ID,
		Message: fmt.Sprintf("%s falls under decision %s (%s), which %s disputes", path, id, node.Title, by),
		Fix:     "git decapod federation settle " + id + " --reason 'WHY IT STANDS'",
	}
	if !f.Actor.Person && f.Actor.Name() != by.Name() {
		if lock.Fix = "have a person run: " + lock.Fix; f.Task != "" {
			lock.Message += "; to ask for a person: " + EscalateCommand(f.Task)
		}
	}
	return lock
}
