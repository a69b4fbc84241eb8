package cmd

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"git-decapod/internal/flow"
	"git-decapod/internal/tasks"
	"git-decapod/internal/text"
	"git-decapod/model"
)

func (a *app) status() *cobra.Command {
	return command(a, spec[none, flow.Overview]{
		use: "status", short: "Say where you are, what is proven, and what to run next",
		example: "git decapod status",
		op:      flow.Status, print: printOverview,
	})
}

func printOverview(p *printer, o flow.Overview) {
	p.Line("%s on %s; the base is %s.", cmp.Or(o.Actor.ID, "Nobody known"), cmp.Or(o.Branch, "a detached HEAD"), o.Base)
	if o.Task != nil {
		p.Line("Task %s: %s", o.Task.ID.Short(), o.Task.Title)
		p.Line("It is %s.", p.standing(*o.Task))
	}
	if o.Unpublished == nil {
		p.Line("This clone does not know what %s has of the state; git decapod sync finds out, and sends the rest.", o.Remote)
	} else if *o.Unpublished > 0 {
		p.Line("%s not yet sent to %s; git push or git decapod sync sends the state.", text.Count(*o.Unpublished, "operation"), o.Remote)
	}
	if o.Verdict != nil {
		subject := o.Verdict.Subject()
		if len(o.Dirty) > 0 {
			subject = fmt.Sprintf("the working tree, with %s", text.Count(len(o.Dirty), "uncommitted path"))
		}
		p.Heading("Gates on %s:", subject)
		printVerdict(p, *o.Verdict)
	}
	if o.Task == nil {
		for _, section := range []struct {
			heading string
			tasks   []tasks.Task
		}{{"Yours:", o.Mine}, {"Done, and not landed:", o.Unlanded}, {"Ready:", o.Ready}} {
			if len(section.tasks) > 0 {
				p.Heading("%s", section.heading)
				printTasks(p, "  ", section.tasks)
			}
		}
	}
	if len(o.Waiting) > 0 {
		p.Heading("Waiting for a person:")
	}
	for i, task := range o.Waiting {
		if p.Line("  %s  %s, from %s: %s", task.ID.Short(), task.Claim.Waiting.For, task.ClaimedBy, task.Title); i < 3 {
			printWait(p, "      ", task)
		}
	}
	if len(o.Conflicts) > 0 {
		p.Heading("%s (git decapod conflict list):", text.Count(len(o.Conflicts), "open conflict"))
		printConflicts(p, "  ", o.Conflicts[:min(len(o.Conflicts), 5)])
	}
	if len(o.Unreadable) > 0 {
		p.Paragraph("%s, such as %s (git decapod doctor).", text.Count(len(o.Unreadable), "unreadable record"), o.Unreadable[0].Path)
	}
	printSignals(p, model.Signals{Loop: o.Loop})
	p.Next(o.Next)
}

func printConflicts(p *printer, indent string, conflicts []model.Conflict) {
	p.Table(indent, func(t *text.Table) {
		t.Spare = []int{2} // the cause
		for _, c := range conflicts {
			t.Row(c.ID.Short(), styled(c.Status()), string(c.Cause), cmp.Or(c.Subject.Short(), string(c.Record)), string(c.Field), p.When(c.At))
		}
	})
}
