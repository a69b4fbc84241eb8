package model

import (
	"fmt"
	"testing"
)

// audited concludes an audit that has a row for each gate, and in it a letter for each hunk.
func audited(rows ...string) Audit {
	letters := map[rune]Reaction{'C': Caught, '.': Unnoticed, 'o': Outside, 'f': Flaked, 's': SetupFailed, '?': Inconclusive, '-': NotReached}
	gates := make([]GateScore, len(rows))
	for i := range gates {
		gates[i].Name = string(rune('a' + i))
	}
	a := NewAudit(gates, make([]Hunk, len(rows[0])))
	for gate, row := range rows {
		for hunk, letter := range row {
			a.Hunks[hunk].Probes[gate].Reaction = letters[letter]
		}
	}
	a.Conclude()
	return a
}

func TestAuditCounts(t *testing.T) {
	t.Parallel()
	a := audited("C.ofs?.C", "..o.s.--")
	if want := (Tally{Caught: 2, Unnoticed: 3, SetupFailed: 1, Inconclusive: 1, NotReached: 1}); a.Totals != want || a.Complete {
		t.Errorf("%+v, complete %v", a.Totals, a.Complete)
	}
	if first, second := *a.Gates[0].CatchRate, *a.Gates[1].CatchRate; first != 2.0/6 || second != 0 {
		t.Errorf("rates %v and %v", first, second)
	}
	if a := audited("s?"); a.Gates[0].CatchRate != nil || !a.Complete {
		t.Errorf("%+v", a)
	}
}

func TestGatesThatOnlyFailTogether(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		rows []string
		want string
	}{
		{[]string{"CC.", "C..", "CCo", "C.."}, "[{[a c] 2} {[b d] 1}]"},
		{[]string{"..", ".."}, "[]"},
		{[]string{"CC", "Co"}, "[]"},
		{[]string{"C-", "-C"}, "[]"},
		{[]string{"Cf", "CC"}, "[{[a b] 1}]"},
		{[]string{"C-", "CC", "C."}, "[{[a b] 1}]"},
	} {
		if got := fmt.Sprint(audited(test.rows...).Together); got != test.want {
			t.Errorf("%v: got %s", test.rows, got)
		}
	}
}

func TestOnlyADependableFailureIsACatch(t *testing.T) {
	t.Parallel()
	failing := func(cause Cause) Run { return Run{Status: RunFailed, Cause: cause} }
	pass, fail, missing := Run{Status: RunPassed}, failing(""), failing(CauseMissingProgram)
	for i, test := range []struct {
		runs          []Run
		flakyOnChange bool
		want          Reaction
	}{
		{[]Run{fail}, false, Caught},
		{[]Run{failing(CauseTimeout), missing}, false, Caught},
		{[]Run{pass, fail}, false, Flaked},
		{[]Run{fail}, true, Flaked},
		{[]Run{pass, missing}, true, Unnoticed},
		{[]Run{missing}, false, Inconclusive},
		{[]Run{failing(CauseSetup)}, false, SetupFailed},
	} {
		var probe Probe
		if probe.Read(test.runs, test.flakyOnChange); probe.Reaction != test.want {
			t.Errorf("case %d: got %s", i, probe.Reaction)
		}
	}
}
