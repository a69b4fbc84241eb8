package model

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func run(n int, status RunStatus, replaces ...int) Run {
	run := Run{ID: taskID(n), Status: status}
	for _, other := range replaces {
		run.Replaces = append(run.Replaces, taskID(other))
	}
	return run
}

func gate(required bool, runs ...Run) GateFacts {
	return GateFacts{Gate: Gate{Name: "test", Required: required, Stage: StageCommit}, Runs: runs}
}

func TestAllStandingRunsMustPass(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		runs []Run
		want GateStatus
	}{
		"none":                {nil, GateUnproven},
		"a failure, replaced": {[]Run{run(1, RunFailed), run(2, RunPassed, 1)}, GatePassed},
		"a pass, replaced":    {[]Run{run(2, RunFailed, 1), run(1, RunPassed)}, GateFailed},
		"a failure beside":    {[]Run{run(1, RunPassed), run(2, RunFailed), run(3, RunPassed, 1)}, GateFailed},
		"a chain":             {[]Run{run(1, RunFailed), run(2, RunFailed, 1), run(3, RunPassed, 2)}, GatePassed},
		"a circle":            {[]Run{run(1, RunPassed, 2), run(2, RunPassed, 1)}, GateUnproven},
	} {
		if got := Decide(Facts{Moment: AtPush, Gates: []GateFacts{gate(true, test.runs...)}}).Gates[0].Status; got != test.want {
			t.Errorf("%s: %s, want %s", name, got, test.want)
		}
	}
}

func TestMoments(t *testing.T) {
	t.Parallel()
	failing := func(f *Facts) { f.Gates = []GateFacts{gate(true, run(1, RunFailed))} }
	policyOnly := func(f *Facts) { failing(f); f.Change = Change{{Path: ProofsFile}} }
	pushing := func(push PushFacts) func(*Facts) { return func(f *Facts) { failing(f); f.Push = &push } }
	// For commit, push and completion: V is verified, A only allowed, R refused, and - never asked.
	for name, test := range map[string]struct {
		alter func(*Facts)
		want  string
	}{
		"proven":                {func(*Facts) {}, "AVV"},
		"failed":                {failing, "RRR"},
		"unproven":              {func(f *Facts) { f.Gates[0].Runs = nil }, "RRR"},
		"unknown":               {func(f *Facts) { f.Gates[0].Unknown = errors.New("unreadable") }, "RRR"},
		"optional gate failed":  {func(f *Facts) { f.Gates = append(f.Gates, gate(false, run(2, RunFailed))) }, "AVV"},
		"no gates":              {func(f *Facts) { f.Gates = nil }, "ARR"},
		"policy moved":          {func(f *Facts) { f.PolicyMoved = true }, "AAR"},
		"dirty workspace":       {func(f *Facts) { f.Work = &WorkFacts{Dirty: []string{"a"}} }, "-AR"},
		"empty change":          {func(f *Facts) { f.Work, f.Change = &WorkFacts{Empty: true}, nil }, "-AR"},
		"the base itself":       {func(f *Facts) { f.Change = nil }, "--V"},
		"agent on main":         {func(f *Facts) { f.AgentOnProtected = "main" }, "R--"},
		"broken base":           {func(f *Facts) { f.BrokenPolicy = errors.New("bad") }, "RRR"},
		"policy alone":          {policyOnly, "AAR"},
		"policy and code":       {func(f *Facts) { policyOnly(f); f.Change = append(f.Change, FileChange{Path: ".decapod.go"}) }, "RRR"},
		"mending the policy":    {func(f *Facts) { policyOnly(f); f.BrokenPolicy = errors.New("bad") }, "AAR"},
		"breaking the policy":   {func(f *Facts) { policyOnly(f); f.BrokenByTip = errors.New("bad") }, "RRR"},
		"pushing first policy":  {func(f *Facts) { policyOnly(f); f.Adopting, f.Push = true, &PushFacts{Protected: true} }, "--A"},
		"unguarded branch":      {pushing(PushFacts{Unguarded: true}), "-A-"},
		"unguarded, protected":  {pushing(PushFacts{Unguarded: true, Protected: true}), "--R"},
		"old tag":               {pushing(PushFacts{Held: true}), "-A-"},
		"deletion":              {pushing(PushFacts{Deletion: true}), "-A-"},
		"deletion of protected": {pushing(PushFacts{Deletion: true, Protected: true}), "--R"},
		"rewind of protected":   {pushing(PushFacts{Rewrite: true, Held: true, Protected: true}), "--R"},
	} {
		for i, moment := range []Moment{AtCommit, AtPush, AtCompletion} {
			facts := Facts{Moment: moment, Base: "main", Change: Change{{Path: "main.go"}}, Gates: []GateFacts{gate(true, run(1, RunPassed))}}
			test.alter(&facts)
			v := Decide(facts)
			got := map[[2]bool]string{{true, true}: "V", {true, false}: "A", {false, false}: "R"}[[2]bool{v.Allowed, v.Verified}]
			if want := test.want[i : i+1]; want != "-" && got != want {
				t.Errorf("%s at moment %d: %+v, want %s", name, moment, v, want)
			}
		}
	}
}

func anyFacts(t *rapid.T) Facts {
	coin := func(label string) bool { return rapid.Bool().Draw(t, label) }
	trouble := func(label string) error { return pick(t, label, nil, nil, nil, errors.New(label)) }
	f := Facts{
		Change:      pick(t, "change", Change{{Path: "main.go"}}, Change{{Path: PolicyFile}}, nil),
		PolicyMoved: pick(t, "moved", false, false, true), Adopting: coin("adopting"), BrokenPolicy: trouble("base"), BrokenByTip: trouble("tip"),
		Work: pick(t, "work", nil, &WorkFacts{}, &WorkFacts{Empty: true}, &WorkFacts{Dirty: []string{"a"}}),
	}
	if coin("push") {
		f.Push = &PushFacts{Protected: coin("protected"), Unguarded: coin("unguarded"), Deletion: coin("deletion"), Rewrite: coin("rewrite"), Held: coin("held")}
	}
	for range rapid.IntRange(0, 3).Draw(t, "gates") {
		g := gate(coin("required"), pick(t, "runs", []Run{run(1, RunPassed)}, nil, []Run{run(1, RunPassed), run(2, RunFailed)})...)
		g.Unknown = trouble("unknown")
		f.Gates = append(f.Gates, g)
	}
	return f
}

func TestVerdictProperties(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		f, allowedSoFar := anyFacts(t), true
		required := slices.DeleteFunc(slices.Clone(f.Gates), func(g GateFacts) bool { return !g.Gate.Required })
		proven := len(required) > 0 && !slices.ContainsFunc(required, func(g GateFacts) bool { return len(g.Runs) != 1 || g.Unknown != nil })
		for _, f.Moment = range []Moment{AtCommit, AtPush, AtCompletion} {
			switch v := Decide(f); {
			case v.Verified && (!proven || !v.Allowed || len(v.Findings) > 0):
				t.Fatalf("wrongly verified: %+v", v)
			case v.Allowed && !allowedSoFar:
				t.Fatalf("moment %d allows what an earlier one refused", f.Moment)
			case !v.Allowed && (strings.TrimSpace(v.Fix) == "" || len(v.Objections()) == 0):
				t.Fatalf("refused without a cause or a remedy: %+v", v)
			default:
				allowedSoFar = v.Allowed
			}
		}
	})
}

func TestGateKeyFollowsWhatCouldChangeAResult(t *testing.T) {
	t.Parallel()
	base, inputs := Gate{Name: "test", Command: "a b"}, []Input{{"f", File{0o100644, oid("1")}}}
	keys := []Key{
		GateKey(base, "", inputs), GateKey(base, "setup", inputs), GateKey(base, "", nil),
		GateKey(base, "", []Input{{"f", File{0o100755, oid("1")}}}), GateKey(base, "", []Input{{"f", File{0o100644, oid("2")}}}),
		GateKey(base, "", []Input{{"g", File{0o100644, oid("1")}}}),
		GateKey(Gate{Name: "test", Command: "a b", Args: []string{}}, "", inputs), GateKey(Gate{Name: "test", Command: "a b", Expect: "ok"}, "", inputs),
	}
	if base.Required, base.Stage = true, StageCommit; GateKey(base, "", inputs) != keys[0] || !keys[0].Valid() {
		t.Error("the key depends on when the gate is required, or is not valid")
	}
	if len(slices.Compact(slices.Sorted(slices.Values(keys)))) != len(keys) {
		t.Errorf("two keys are the same: %v", keys)
	}
}
