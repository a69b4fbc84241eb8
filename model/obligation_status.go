package model

import (
	"fmt"
	"slices"
)

// ObligationStatus says whether an obligation is satisfied on the base as it is now.
type ObligationStatus string

// The statuses.
const (
	ObligationOpen   ObligationStatus = "open"
	ObligationMet    ObligationStatus = "met"
	ObligationFailed ObligationStatus = "failed" // one of its own proofs is contradicted
)

// ObligationState is an obligation with what is derived about it.
type ObligationState struct {
	*Obligation
	Status  ObligationStatus `json:"status"`
	Reasons []Shortfall      `json:"reasons,omitempty"` // all that keeps it from being met
}

// Shortfall is one thing that an obligation lacks.
type Shortfall struct {
	Code   string `json:"code"`
	Reason string `json:"reason"`
	Fix    string `json:"fix"`
}

// ObligationFacts are all that the statuses rest on.
type ObligationFacts struct {
	Obligations []Obligation
	Unreadable  map[ID]bool // records that are there, and say nothing
	Health      []GateHealth
	Base        string
	Held        map[OID]bool // the bound heads whose change the base holds
}

func (o *Obligation) replacement() string {
	return "add a new obligation in its place, and have a maintainer run: git decapod obligation withdraw " + o.ID.Short() + " --reason 'WHY'"
}

// ResolveObligations derives every status in one pass, and returns each
// obligation after those that it depends on. Any that a cycle holds up come last.
func ResolveObligations(f ObligationFacts) []ObligationState {
	index := make(map[ID]int, len(f.Obligations))
	for i, o := range f.Obligations {
		index[o.ID] = i
	}
	waits, dependents := make([]int, len(f.Obligations)), make([][]int, len(f.Obligations))
	var queue []int
	for i, o := range f.Obligations {
		for _, id := range o.DependsOn {
			if j, known := index[id]; known {
				waits[i], dependents[j] = waits[i]+1, append(dependents[j], i)
			}
		}
		if waits[i] == 0 {
			queue = append(queue, i)
		}
	}
	// The capacity is final, so pointers into it stay good.
	all, decided := make([]ObligationState, 0, len(f.Obligations)), make([]*ObligationState, len(f.Obligations))
	dependency := func(id ID) (*ObligationState, bool) {
		if j, known := index[id]; known {
			return decided[j], true
		}
		return nil, false
	}
	for ; len(queue) > 0; queue = queue[1:] {
		i := queue[0]
		all = append(all, f.resolve(&f.Obligations[i], dependency))
		decided[i] = &all[len(all)-1]
		for _, j := range dependents[i] {
			if waits[j]--; waits[j] == 0 {
				queue = append(queue, j)
			}
		}
	}
	for i := range f.Obligations {
		if decided[i] == nil {
			all = append(all, f.resolve(&f.Obligations[i], dependency))
		}
	}
	return all
}

func (r *ObligationState) lacks(code, fix, format string, args ...any) {
	r.Reasons = append(r.Reasons, Shortfall{Code: code, Reason: fmt.Sprintf(format, args...), Fix: fix})
}

func (f ObligationFacts) resolve(o *Obligation, dependency func(ID) (*ObligationState, bool)) ObligationState {
	r := ObligationState{Obligation: o, Status: ObligationOpen}
	if f.Unreadable[o.ID] {
		r.lacks("unreadable", RepairCommand, "its record cannot be read")
		return r
	}
	if o.Withdrawn != nil {
		r.lacks("withdrawn", "git decapod obligation add 'INTENT' --proof GATE", "%s withdrew it: %s", o.Withdrawn.By, o.Withdrawn.Reason)
		return r
	}
	f.checkProofs(&r)
	for _, id := range o.DependsOn {
		switch other, known := dependency(id); {
		case !known:
			r.lacks("missing_dependency", "git decapod sync", "it depends on %s, which is not in this clone's state", id.Short())
		case other == nil:
			r.lacks("cycle", r.replacement(), "its dependency on %s leads into a cycle", id.Short())
		case other.Withdrawn != nil:
			r.lacks("dependency", r.replacement(), "it depends on %s, which was withdrawn", id.Short())
		case other.Status != ObligationMet:
			r.lacks("dependency", other.Reasons[0].Fix, "it depends on %s, which is %s", id.Short(), other.Status)
		}
	}
	const bind = "git decapod obligation bind %s --base REV --head REV"
	if o.Bound == nil {
		r.lacks("unbound", fmt.Sprintf(bind, o.ID.Short()), "no state commit is bound")
	} else if head := o.Bound.Head; !f.Held[head] {
		r.lacks("not_landed", fmt.Sprintf("land it and run git fetch; if it landed in another form: "+bind, o.ID.Short()),
			"%s does not hold the change at %s", f.Base, head.Short())
	}
	if len(r.Reasons) == 0 {
		r.Status = ObligationMet
	}
	return r
}

// checkProofs puts a contradiction first, since that is what a list has room to show.
func (f ObligationFacts) checkProofs(r *ObligationState) {
	if len(r.Proofs) == 0 {
		r.lacks("no_proof", r.replacement(), "it names no proof, so nothing can show that it is met")
	}
	for _, name := range r.Proofs {
		i := slices.IndexFunc(f.Health, func(gate GateHealth) bool { return gate.Name == name })
		if i < 0 {
			r.lacks("unknown_gate", "add the gate to "+ProofsFile+", or "+r.replacement(), "%s has no gate %s", f.Base, name)
			continue
		}
		gate := f.Health[i]
		if gate.Status != HealthVerified {
			r.lacks(string(gate.Status), gate.Fix, "gate %s is %s: %s", name, gate.Status, gate.Reason)
		}
		if last := len(r.Reasons) - 1; gate.Status == HealthContradicted {
			r.Status, r.Reasons[0], r.Reasons[last] = ObligationFailed, r.Reasons[last], r.Reasons[0]
		}
	}
}

// ObligationsUnder keeps one obligation and all that it depends on, however indirectly.
func ObligationsUnder(all []Obligation, top ID) []Obligation {
	needs := make(map[ID][]ID, len(all))
	for _, o := range all {
		needs[o.ID] = o.DependsOn
	}
	wanted := make(map[ID]bool, len(all))
	for queue := []ID{top}; len(queue) > 0; queue = queue[1:] {
		if !wanted[queue[0]] {
			wanted[queue[0]], queue = true, append(queue, needs[queue[0]]...)
		}
	}
	return slices.DeleteFunc(all, func(o Obligation) bool { return !wanted[o.ID] })
}
