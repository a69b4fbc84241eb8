package cmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"git-decapod/internal/proofs"
	"git-decapod/internal/text"
	"git-decapod/model"
)

// mostListed bounds each list in the printed report. The JSON has them whole.
const mostListed = 50

func (a *app) audit() *cobra.Command {
	return command(a, spec[proofs.AuditInput, proofs.AuditReport]{
		use: "audit", short: "Undo the change one hunk at a time, and report what the gates miss",
		example: "git decapod proof audit\ngit decapod proof audit --rev HEAD --base HEAD~3 --gate test --budget 2m",
		op:      proofs.Audit, print: printAudit, essential: true,
		flags: func(f flagSet, in *proofs.AuditInput) {
			f.StringVar(&in.Rev, "rev", "", "audit this `commit` instead of the working tree")
			f.base(&in.Base)
			f.StringSliceVar(&in.Gates, "gate", nil, "audit only this `gate` (repeatable)")
			f.StringVar(&in.Budget, "budget", proofs.DefaultBudget, "stop after this `duration`, and report what was reached")
			f.BoolVar(&in.Force, "force", false, "repeat the runs that are recorded, which shows up flaky gates")
			f.running(&in.Running)
		},
	})
}

func printAudit(p *printer, r proofs.AuditReport) {
	if r.Tree == "" {
		p.Line("Nothing was reached: the budget of %s ran out while finding the change. Give a larger --budget.", r.Budget)
		return
	}
	subject := model.Verdict{Commit: r.Commit, Tree: r.Tree}.Subject()
	if len(r.Hunks) == 0 {
		p.Line("Nothing to undo: apart from tests and %s/, %s changes nothing. --base measures from an earlier commit.", model.PolicyDir, subject)
		return
	}
	p.Line("Audit of %s: the gates caught %d of %s, with %s.", subject, r.Totals.Caught, text.Count(len(r.Hunks), "hunk"), text.Count(r.Ran, "new run"))
	printHunks(p, r, model.Unnoticed, "No gate noticed these being undone:")
	printHunks(p, r, model.SetupFailed, "The setup fails without these, so the gates were not tried:")
	printHunks(p, r, model.Inconclusive, "It cannot be told whether a gate would notice these:")
	printScores(p, r)
	if len(r.Flaky) > 0 {
		p.Heading("Flaky, so never counted as a catch:")
		p.printSome(r.Flaky, mostListed, func(flaky proofs.FlakyKey) {
			if flaky.Hunk == "" {
				p.Line("  %s, on the change itself", flaky.Gate)
			} else {
				p.Line("  %s, without %s", flaky.Gate, flaky.Hunk)
			}
		})
	}
	printHunks(p, r, model.NotReached, "Not reached:")
	switch {
	case !r.Passed:
		p.Paragraph("The budget of %s ran out before the gates had passed on the change itself. Give a larger --budget.", r.Budget)
	case !r.Complete:
		p.Paragraph("The budget of %s ran out. The same command goes on from here; a run that was cut short may need a larger --budget.", r.Budget)
	}
}

func printHunks(p *printer, r proofs.AuditReport, reaction model.Reaction, heading string) {
	hunks := slices.DeleteFunc(slices.Clone(r.Hunks), func(hunk model.AuditedHunk) bool { return hunk.Reaction != reaction })
	if len(hunks) == 0 {
		return
	}
	p.Heading("%s", heading)
	p.printSome(hunks, mostListed, func(hunk model.AuditedHunk) {
		p.Line("%s", strings.TrimRight("  "+hunk.Where()+"  "+hunkNotes(hunk), " "))
		if reaction == model.Unnoticed {
			p.Diff("    | ", hunk.Excerpt)
		}
	})
}

func hunkNotes(hunk model.AuditedHunk) string {
	if !slices.ContainsFunc(hunk.Probes, func(probe model.Probe) bool { return probe.Reaction != model.Outside }) {
		return "outside every gate's inputs"
	}
	var notes []string
	for _, probe := range hunk.Probes {
		if probe.Reaction == model.SetupFailed {
			return "git decapod proof show " + probe.Run.Short()
		}
		if probe.Reason != "" {
			notes = append(notes, probe.Gate+": "+probe.Reason)
		}
	}
	return strings.Join(notes, "; ")
}

func (p *printer) printSome[T any](items []T, most int, show func(T)) {
	for _, item := range items[:min(len(items), most)] {
		show(item)
	}
	if len(items) > most {
		p.Line("  and %d more, which --json lists", len(items)-most)
	}
}

func printScores(p *printer, r proofs.AuditReport) {
	p.Heading("Catch rates:")
	p.Details("  ", func(t *text.Table) {
		for _, gate := range r.Gates {
			rate := "-"
			if gate.CatchRate != nil {
				rate = fmt.Sprintf("%d%%", 100*gate.Caught/gate.Judged())
			}
			t.Row(gate.Name, rate, fmt.Sprintf("%d of %d", gate.Caught, gate.Judged()), scoreNotes(gate))
		}
	})
	for _, alike := range r.Together {
		p.Line("  %s only ever failed together (%s), so they count as one check.", strings.Join(alike.Gates, ", "), text.Count(alike.Hunks, "hunk"))
	}
	for _, gate := range r.LeftOut {
		p.Line("  %s is left out: %s.", gate.Gate, gate.Reason)
	}
}

func scoreNotes(gate model.GateScore) string {
	var notes []string
	if gate.Check != "" {
		notes = append(notes, model.ShellWord(gate.Check))
	}
	for _, note := range []struct {
		hunks int
		what  string
	}{
		{gate.Outside, "outside its inputs"}, {gate.Flaky, "flaky"}, {gate.SetupFailed, "broke the setup"},
		{gate.Inconclusive, "inconclusive"}, {gate.NotReached, "not reached"},
	} {
		if note.hunks > 0 {
			notes = append(notes, fmt.Sprintf("%d %s", note.hunks, note.what))
		}
	}
	return strings.Join(notes, "; ")
}
