package model

import (
	"fmt"
	"slices"
)

// FailFirst says whether anything notices the absence of a change.
type FailFirst string

// The answers.
const (
	FailedFirst   FailFirst = "failed"     // a gate or a check fails without the change
	PassedWithout FailFirst = "passed"     // none does
	NotYetTried   FailFirst = "unproven"   // that has not been run
	Unmeasured    FailFirst = "unmeasured" // no gate has tests, and the task has no check
)

// WorkVerdict is what the runs on other trees say of one task's change.
type WorkVerdict struct {
	Task          ID            `json:"task"`
	FailFirst     FailFirst     `json:"fail_first,omitempty"`
	WithoutChange []GateVerdict `json:"without_change,omitempty"` // here "failed" is the good news
	OldTests      []GateVerdict `json:"old_tests,omitempty"`
	WaivedBy      Actor         `json:"waived_by,omitzero"`
}

// decideWork returns the verdict on a task's change, on its checks, and the findings against it.
func (f Facts) decideWork(w *WorkFacts) (WorkVerdict, []GateVerdict, []Finding) {
	v := WorkVerdict{Task: w.Task}
	if v.WaivedBy = f.Waiver(w); v.WaivedBy.ID != "" {
		return v, nil, nil
	}
	var checks []GateVerdict
	for _, check := range w.Checks {
		verdict := f.decideGate(*check.With)
		if f.bySubmission(check) {
			verdict = f.decideGate(*check.Submitted)
		}
		verdict.Task, verdict.Check, verdict.Unaccepted = w.Task, check.With.Gate.Command, check.With.Unaccepted
		checks = append(checks, verdict)
	}
	if state := stateFindings(w); len(state) > 0 || w.Recorded {
		return v, checks, state
	}
	return v, checks, slices.Concat(f.trustFindings(w), f.tryWithout(w, &v), f.tryOldTests(w, &v), f.outsideBounds(w))
}

// bySubmission reports whether a check goes by the run that its task was done with. Which
// run that is rests on a record's word, which is not enough where runs have to be signed.
func (f Facts) bySubmission(check CheckFacts) bool {
	return check.Submitted != nil && !f.NeedsRunner && f.Status(check.With) == GateUnproven && f.Status(check.Submitted) == GatePassed
}

// Waiver returns who has waived a task's proof, if anybody. That lets its code
// through to a protected branch, and never makes the task itself verified.
func (f Facts) Waiver(w *WorkFacts) Actor {
	if w == nil || w == f.Work {
		return Actor{}
	}
	for _, key := range WaiverKeys(w.Task, w.Change, w.Patch) {
		if by, _ := f.approver(key); by.ID != "" {
			return by
		}
	}
	return Actor{}
}

// without decides a run that ought to fail. A key that has ever passed does not
// count as failing, so running it until it flakes gains nothing.
func (f Facts) without(facts *GateFacts) GateVerdict {
	v := f.decideGate(*facts)
	if v.Status == GateFailed && slices.ContainsFunc(f.Counted(*facts), func(run Run) bool { return run.Status == RunPassed }) {
		v.Status, v.Reason = GatePassed, ""
	}
	return v
}

func (f Facts) tryWithout(w *WorkFacts, v *WorkVerdict) []Finding {
	var findings []Finding
	for _, check := range w.Checks {
		if f.bySubmission(check) {
			continue
		}
		verdict := f.without(check.Without)
		verdict.Check = check.With.Gate.Command
		v.WithoutChange = append(v.WithoutChange, verdict)
		if verdict.Status == GatePassed && f.decideGate(*check.With).Status == GatePassed {
			findings = append(findings, Finding{
				Code: CodeTrivialCheck, Task: w.Task,
				Message: fmt.Sprintf("the check %s passes without the change too, so it proves nothing", ShellWord(verdict.Check)),
				Fix: fmt.Sprintf("add the test that it should run; or have a maintainer replace it: git decapod todo edit %s --remove-check %s --check 'COMMAND'",
					w.Task.Short(), verdict.Name),
			})
		} else if verdict.Status != GateFailed && verdict.Status != GatePassed {
			findings = append(findings, f.untried(w, verdict, WithoutChange))
		}
	}
	for _, suite := range w.Suites {
		if suite.Without != nil {
			v.WithoutChange = append(v.WithoutChange, f.without(suite.Without))
		}
	}
	first := func(status GateStatus) int {
		return slices.IndexFunc(v.WithoutChange, func(g GateVerdict) bool { return g.Status == status })
	}
	switch {
	case first(GateFailed) >= 0:
		v.FailFirst = FailedFirst
	case first(GateUnproven) >= 0, slices.ContainsFunc(w.Checks, f.bySubmission):
		v.FailFirst = NotYetTried
	case len(w.Checks)+len(w.Suites) == 0:
		v.FailFirst = Unmeasured
	default:
		v.FailFirst = PassedWithout
	}
	// With a check, whatever is amiss has been said of that check.
	if !w.MustFailFirst() || len(w.Checks) > 0 || v.FailFirst == FailedFirst || v.FailFirst == Unmeasured {
		return findings
	}
	finding := Finding{
		Code: "no_failing_test", Task: w.Task, Files: w.Change, Key: findingKey("no_failing_test", string(w.Task), w.Change),
		Message: fmt.Sprintf("no gate or check fails without this %s task's change", w.Kind),
		Fix:     "add a test that fails without it; or " + f.approveCommand(w),
	}
	if v.FailFirst == NotYetTried && !f.Approved(finding.Key) {
		return append(findings, f.untried(w, v.WithoutChange[first(GateUnproven)], WithoutChange))
	}
	return append(findings, finding)
}

func (f Facts) tryOldTests(w *WorkFacts, v *WorkVerdict) []Finding {
	var findings []Finding
	for _, suite := range w.Suites {
		for _, file := range suite.Deleted {
			finding := Finding{
				Code: "test_deleted", Task: w.Task, Files: Change{file}, Key: findingKey("test_deleted", "", Change{file}),
				Message: "the test file " + file.Path + " is deleted",
				Fix:     "put it back; or " + f.approveCommand(w),
			}
			if !slices.ContainsFunc(findings, func(other Finding) bool { return other.Key == finding.Key }) {
				findings = append(findings, finding)
			}
		}
		if suite.Old == nil {
			continue
		}
		verdict := f.decideGate(*suite.Old)
		v.OldTests = append(v.OldTests, verdict)
		finding := Finding{
			Code: "old_tests_fail", Task: w.Task, Files: suite.Edited, Key: suite.Key(),
			Message: fmt.Sprintf("gate %s fails with the base's version of %s", suite.Gate, Abridge(suite.Edited.Paths())),
			Fix:     "make the code pass the tests as they were; or, if they should change, " + f.approveCommand(w),
		}
		if verdict.Status == GateUnknown {
			finding.Message = verdict.describe() + " with the base's version of " + Abridge(suite.Edited.Paths())
		}
		if verdict.Status == GateUnproven && !f.Approved(finding.Key) {
			findings = append(findings, f.untried(w, verdict, WithOldTests))
		} else if verdict.Status != GatePassed {
			findings = append(findings, finding)
		}
	}
	return findings
}

// Key is what a maintainer approves by agreeing that the tests should change.
func (s SuiteFacts) Key() Key { return findingKey("old_tests_fail", s.Gate, s.Edited) }

// The codes of findings that callers act on.
const (
	CodeTrivialCheck = "trivial_check"
	CodeUntried      = "unproven"
)

func (f Facts) untried(w *WorkFacts, v GateVerdict, variant Variant) Finding {
	finding := Finding{Code: CodeUntried, Task: w.Task, Message: "nobody has run " + variant.Label(v.Name), Fix: f.proveCommand(v, w)}
	if v.Reason != "" {
		finding.Message += " (" + v.Reason + ")"
	}
	return finding
}

func (f Facts) outsideBounds(w *WorkFacts) []Finding {
	outside := w.Change.Where(func(path string) bool { return len(w.Bounds) > 0 && !w.Bounds.Match(path) })
	if len(outside) == 0 {
		return nil
	}
	return []Finding{{
		Code: "outside_paths", Task: w.Task, Files: outside, Key: findingKey("outside_paths", string(w.Task), outside),
		Message: fmt.Sprintf("the task may touch only %s, and it changes %s", Abridge(w.Bounds), Abridge(outside.Paths())),
		Fix:     "undo those changes; or " + f.approveCommand(w),
	}}
}

// author returns the task that changes a file in just this way, if there is one.
func (f Facts) author(file FileChange) *WorkFacts {
	for _, w := range f.works() {
		if slices.Contains(w.Change, file) {
			return w
		}
	}
	return nil
}

// approveCommand names the task, whose approval holds wherever its change goes, or else the commit.
func (f Facts) approveCommand(w *WorkFacts) string {
	target := "HEAD"
	switch {
	case w != nil:
		target = w.Task.Short()
	case f.Commit != "":
		target = f.Commit.Short()
	}
	if w == nil && f.ExplicitBase {
		target += " --base " + ShellWord(f.Base)
	}
	ask := "have a maintainer run: git decapod approve " + target + " --reason 'WHY'"
	if f.Commit == "" && w == nil {
		// Only a commit can be approved.
		return "once it is committed, " + ask
	}
	return ask
}

// ApprovalKeys lists every key whose approval could bear on the verdict, whatever the runs say.
func (f Facts) ApprovalKeys() []Key {
	var keys []Key
	for _, finding := range slices.Concat(ruleFindings(f), guardedFindings(f), coverageFindings(f)) {
		keys = append(keys, finding.Key)
	}
	for _, w := range f.Held {
		keys = append(keys, WaiverKeys(w.Task, w.Change, w.Patch)...)
	}
	for _, w := range f.works() {
		if w.MustFailFirst() {
			keys = append(keys, findingKey("no_failing_test", string(w.Task), w.Change))
		}
		for _, finding := range slices.Concat(f.outsideBounds(w), f.trustFindings(w)) {
			keys = append(keys, finding.Key)
		}
		for _, suite := range w.Suites {
			if suite.Old != nil {
				keys = append(keys, suite.Key())
			}
			for _, file := range suite.Deleted {
				keys = append(keys, findingKey("test_deleted", "", Change{file}))
			}
		}
	}
	return keys
}

// works returns the task being completed, if there is one, and those that the change holds.
func (f Facts) works() []*WorkFacts {
	if f.Work == nil {
		return f.Held
	}
	return append([]*WorkFacts{f.Work}, f.Held...)
}
