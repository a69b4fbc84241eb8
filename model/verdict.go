package model

import (
	"cmp"
	"slices"
	"strings"
)

// Finding is something other than a gate that stands against a change.
type Finding struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
	// Blocking findings stop a commit or a push. The others only keep the change from verifying.
	Blocking bool `json:"blocking"`
	Task     ID   `json:"task,omitempty"`
	// Rule, Path and Line say which rule is broken, and where.
	Rule string `json:"rule,omitempty"`
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
	// Key is what an approval names. A finding without one cannot be approved.
	Key        Key    `json:"key,omitempty"`
	Files      Change `json:"-"` // what Key is bound to
	ApprovedBy Actor  `json:"approved_by,omitzero"`
}

// Verdict is the answer about a change.
type Verdict struct {
	Verified bool          `json:"verified"` // every required gate passes, and no finding is open
	Allowed  bool          `json:"allowed"`  // what the moment asks for holds
	Gates    []GateVerdict `json:"gates"`
	Findings []Finding     `json:"findings"`
	Approved []Finding     `json:"approved,omitempty"` // those that are no longer open
	Work     []WorkVerdict `json:"work,omitempty"`
	// WayOut is for work that cannot honestly be made to pass.
	WayOut string `json:"way_out,omitempty"`
	Fix    string `json:"fix,omitempty"` // the first thing to do about it
	Tree   OID    `json:"tree,omitempty"`
	Commit OID    `json:"commit,omitempty"`
	Task   ID     `json:"task,omitempty"`
	Change Change `json:"-"` // what was judged
}

// Decide is the one judge: every hook and command gets its verdict here.
func Decide(f Facts) Verdict {
	v := Verdict{Gates: []GateVerdict{}, Findings: []Finding{}, Tree: f.Tree, Commit: f.Commit, Change: f.Change}
	if f.Work != nil {
		v.Task = f.Work.Task
	}
	if f.Push != nil && !f.Push.NeedsProof() {
		for _, finding := range refFindings(f) {
			v.admit(f, finding)
		}
		v.Allowed = len(v.Findings) == 0
		v.Fix = v.firstFix(f)
		return v
	}
	for _, gate := range f.Gates {
		v.Gates = append(v.Gates, f.decideGate(gate))
	}
	pushable, all := proven(v.Gates), findings(f)
	f.demand(v.Gates)
	for _, w := range f.works() {
		work, checks, findings := f.decideWork(w)
		v.Work, v.Gates, all = append(v.Work, work), append(v.Gates, checks...), append(all, findings...)
	}
	failing := slices.ContainsFunc(v.Gates, func(g GateVerdict) bool { return g.Required && g.Status == GateFailed })
	for _, finding := range all {
		// Other trees are not tried while the change itself fails, so that is no news.
		if !failing || finding.Code != CodeUntried {
			v.admit(f, finding)
		}
	}
	v.Verified = proven(v.Gates) && len(v.Findings) == 0 && f.Moment != AtCommit
	blocked := slices.ContainsFunc(v.Findings, func(finding Finding) bool { return finding.Blocking })
	if f.Moment == AtCompletion {
		// The commit that first brings the policy has no earlier policy to answer to.
		v.Allowed = v.Verified || f.Push != nil && f.Adopting && f.Change.PolicyOnly() && !blocked
	} else {
		// A change to the policy alone must get through a broken gate, or none could be mended.
		v.Allowed = (pushable || f.mending()) && !blocked
	}
	if !v.Allowed || !v.Verified && f.Moment != AtCommit {
		v.Fix = v.firstFix(f)
	}
	if !v.Verified && !v.AwaitsApproval() && f.Work != nil && (!v.Allowed || !f.Work.Empty) {
		v.WayOut = EscalateCommand(f.Work.Task)
	}
	return v
}

// EscalateCommand returns the command that hands a task to people.
func EscalateCommand(task ID) string {
	return "git decapod escalate " + cmp.Or(task.Short(), "ID") + " --reason 'WHAT IS IN THE WAY'"
}

// admit files a finding as open or as approved.
func (v *Verdict) admit(f Facts, finding Finding) {
	var disregarded string
	if finding.Key != "" {
		finding.ApprovedBy, disregarded = f.approver(finding.Key)
	}
	if finding.ApprovedBy.ID != "" {
		finding.Fix = ""
		v.Approved = append(v.Approved, finding)
		return
	}
	if disregarded != "" {
		finding.Message += " (" + disregarded + ")"
	}
	v.Findings = append(v.Findings, finding)
}

// mending reports whether the change is one to the policy alone. Somebody who
// tries out a first policy with `prove` is mending nothing, and hears that it fails.
func (f Facts) mending() bool {
	return f.Change.PolicyOnly() && !f.CarriesCode && (!f.Adopting || f.Push != nil || f.Moment == AtCommit)
}

// firstFix orders the remedies as the work goes: what blocks, then the gates, then the rest.
func (v Verdict) firstFix(f Facts) string {
	var blocking, gates, other string
	for _, finding := range v.Findings {
		if finding.Blocking {
			blocking = cmp.Or(blocking, finding.Fix)
		}
		if finding.Code == CodeUntried {
			// A maintainer should be asked once, when all is known.
			other = finding.Fix
		}
		other = cmp.Or(other, finding.Fix)
	}
	if f.Work != nil && len(stateFindings(f.Work)) > 0 {
		return cmp.Or(blocking, stateFindings(f.Work)[0].Fix)
	}
	for _, gate := range v.Gates {
		switch {
		case !gate.Required || gate.Status == GatePassed:
		case gate.remedy != "":
			blocking = cmp.Or(blocking, gate.remedy)
		case gate.Status == GateFailed && f.Moment == AtCommit:
			gates = "mend what fails, stage it with git add, and commit again"
		case gate.Status == GateFailed && !gate.Cached:
			gates = "mend what fails, then: git decapod prove"
		default:
			gates = cmp.Or(gates, f.proveCommand(gate, f.Work))
		}
	}
	return cmp.Or(blocking, gates, other)
}

// proveCommand returns the command that runs a gate which the verdict lacks.
func (f Facts) proveCommand(gate GateVerdict, w *WorkFacts) string {
	command := "git decapod prove"
	if f.Commit != "" {
		command += " --rev " + f.Commit.Short()
	}
	if f.ExplicitBase {
		command += " --base " + ShellWord(f.Base)
	}
	if w != nil && w.Unbound {
		command = "git decapod finish " + w.Task.Short()
	}
	if gate.Unaccepted || f.NeedsRunner && slices.ContainsFunc(f.works(), func(w *WorkFacts) bool { return len(w.Checks) > 0 }) {
		command += " --accept-checks"
	}
	if f.NeedsRunner {
		command = "push it to a branch, and have one of the policy's runners run: git fetch && " + command + " && git decapod sync"
	}
	return command
}

// AwaitsApproval reports whether a maintainer's approval is all that is missing.
func (v Verdict) AwaitsApproval() bool {
	return len(v.Findings) > 0 && !slices.ContainsFunc(v.Findings, func(f Finding) bool { return f.Key == "" || f.Blocking }) && proven(v.Gates)
}

func proven(gates []GateVerdict) bool {
	return !slices.ContainsFunc(gates, func(g GateVerdict) bool { return g.Required && g.Status != GatePassed })
}

// Subject names what was judged.
func (v Verdict) Subject() string {
	if v.Commit != "" {
		return "commit " + v.Commit.Short()
	}
	return "tree " + v.Tree.Short()
}

// Objections lists, in words, all that keeps the change from verifying.
func (v Verdict) Objections() []string {
	var all []string
	for _, gate := range v.Gates {
		if gate.Required && gate.Status != GatePassed {
			all = append(all, gate.describe())
		}
	}
	for _, finding := range v.Findings {
		all = append(all, finding.Message)
	}
	return all
}

// Refusal turns the verdict into the error of an operation that it stops.
func (v Verdict) Refusal(what string) *Error {
	message := what + ": " + strings.Join(v.Objections(), "; ")
	if v.WayOut != "" {
		message += "\nif it cannot honestly be done: " + v.WayOut
	}
	return ExitRefused.Errorf("not_verified", "%s", message).WithFix("%s", v.Fix)
}

// Evidence lists the required gates with the keys that they were judged by.
func (v Verdict) Evidence() []Evidence {
	var all []Evidence
	for _, gate := range v.Gates {
		if gate.Required && gate.Key != "" {
			all = append(all, Evidence{Name: gate.Name, Key: gate.Key})
		}
	}
	return all
}
