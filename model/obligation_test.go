package model

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestHealth(t *testing.T) {
	t.Parallel()
	run := func(status RunStatus, age time.Duration, replaces ...ID) Run {
		// At claims that every run is new.
		return Run{ID: NewID("run", noon().Add(-age), rand.Reader), Status: status, At: noon(), Replaces: replaces}
	}
	const day = 24 * time.Hour
	old, failure, future := run(RunPassed, 2*day), run(RunFailed, day), run(RunPassed, -day)
	for name, c := range map[string]struct {
		runs        []Run
		maxAge      time.Duration
		earlier     Run
		needsRunner bool
		want        HealthStatus
	}{
		"never run":                  {want: HealthUnproven},
		"passed on other inputs":     {earlier: old, want: HealthStale},
		"old, with no limit":         {runs: []Run{old}, want: HealthVerified},
		"at the limit":               {runs: []Run{old}, maxAge: 2 * day, want: HealthVerified},
		"past the limit":             {runs: []Run{old}, maxAge: day, want: HealthStale},
		"old beside new":             {runs: []Run{old, run(RunPassed, 0)}, maxAge: day, want: HealthVerified},
		"dated in the future":        {runs: []Run{future}, maxAge: day, want: HealthStale},
		"a failure beside a pass":    {runs: []Run{failure, run(RunPassed, 0)}, want: HealthContradicted},
		"an old failure":             {runs: []Run{failure}, maxAge: time.Hour, want: HealthContradicted},
		"a failure that is replaced": {runs: []Run{failure, run(RunPassed, 0, failure.ID)}, want: HealthVerified},
		"no runner has signed":       {runs: []Run{old}, earlier: old, needsRunner: true, want: HealthUnproven},
	} {
		facts := Facts{Base: "main", NeedsRunner: c.needsRunner, Gates: []GateFacts{{Gate: Gate{Name: "test", MaxAge: c.maxAge}, Runs: c.runs}}}
		if got := DeriveHealth(facts, map[string]Run{"test": c.earlier}, noon())[0]; got.Status != c.want || (got.Fix == "") != (c.want == HealthVerified) {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

// obligationChain has each obligation depend on the next, so the given order is the worst.
func obligationChain(length int) ObligationFacts {
	f := ObligationFacts{
		Health: []GateHealth{{Name: "test", Status: HealthVerified}, {Name: "red", Status: HealthContradicted}, {Name: "old", Status: HealthStale}},
		Held:   map[OID]bool{oid("1"): true},
	}
	for i := range length {
		o := Obligation{ID: ID(fmt.Sprint(i)), Proofs: []string{"test"}, Bound: &Binding{Head: oid("1")}}
		if i+1 < length {
			o.DependsOn = []ID{ID(fmt.Sprint(i + 1))}
		}
		f.Obligations = append(f.Obligations, o)
	}
	return f
}

func TestWhatUnmeetsAnObligationUnmeetsItsDependents(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		want  string
		spoil func(*ObligationFacts, *Obligation)
	}{
		{"met met met", func(*ObligationFacts, *Obligation) {}},
		{"open:dependency failed:contradicted met", func(_ *ObligationFacts, o *Obligation) { o.Proofs = []string{"old", "red", "test"} }},
		{"open:dependency open:stale met", func(_ *ObligationFacts, o *Obligation) { o.Proofs = []string{"test", "old"} }},
		{"open:dependency open:no_proof met", func(_ *ObligationFacts, o *Obligation) { o.Proofs = nil }},
		{"open:dependency open:unknown_gate met", func(_ *ObligationFacts, o *Obligation) { o.Proofs = []string{"gone"} }},
		{"open:dependency open:unbound met", func(_ *ObligationFacts, o *Obligation) { o.Bound = nil }},
		{"open:dependency open:not_landed met", func(_ *ObligationFacts, o *Obligation) { o.Bound.Head = oid("2") }},
		{"open:dependency open:missing_dependency met", func(_ *ObligationFacts, o *Obligation) { o.DependsOn = []ID{"2", "9"} }},
		{"open:dependency open:unreadable met", func(f *ObligationFacts, o *Obligation) { f.Unreadable = map[ID]bool{o.ID: true} }},
		{"open:cycle open:cycle met", func(_ *ObligationFacts, o *Obligation) { o.DependsOn = []ID{"1"} }},
		{"open:cycle open:cycle met", func(_ *ObligationFacts, o *Obligation) { o.DependsOn = []ID{"2", "0"} }},
		{"met met met", func(_ *ObligationFacts, o *Obligation) { o.DependsOn = []ID{"2", "2"} }},
	} {
		f := obligationChain(3)
		c.spoil(&f, &f.Obligations[1])
		f.Obligations = ObligationsUnder(f.Obligations, "0")
		got := []string{"met", "met", "met"}
		for _, o := range ResolveObligations(f) {
			if i := o.ID[0] - '0'; o.Status != ObligationMet {
				got[i] = string(o.Status) + ":" + o.Reasons[0].Code
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("got %v, want %s", got, c.want)
		}
	}
}

func TestALongChainOfObligations(t *testing.T) {
	t.Parallel()
	const length = 20_000
	f := obligationChain(length)
	met := func() int {
		return len(slices.DeleteFunc(ResolveObligations(f), func(o ObligationState) bool { return o.Status != ObligationMet }))
	}
	if got := met(); got != length {
		t.Errorf("%d are met", got)
	}
	f.Obligations[length-6].Proofs = []string{"red"}
	if got := met(); got != 5 {
		t.Errorf("%d are met above a regression", got)
	}
}
