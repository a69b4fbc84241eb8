package cmd

import (
	"github.com/spf13/cobra"

	"git-decapod/internal/approvals"
	"git-decapod/internal/tasks"
	"git-decapod/internal/text"
	"git-decapod/model"
)

func (a *app) approve() *cobra.Command {
	return requiring(command(a, spec[approvals.Input, approvals.Approved]{
		use: "approve [ID|REV]", short: "As a maintainer, see a change's open findings and approve them",
		example: `git decapod approve 7k2m9qd --reason "Totals now round half to even, as agreed."`,
		op:      approvals.Approve, cliOnly: forPeople,
		args: firstArg(func(in *approvals.Input) *string { return &in.Target }),
		flags: func(f flagSet, in *approvals.Input) {
			f.StringVar(&in.Reason, "reason", "", "why they are acceptable")
			f.base(&in.Base)
			f.BoolVar(&in.Staged, "staged", false, "approve a rule's false alarm in what is staged here")
		},
		print: func(p *printer, approved approvals.Approved) {
			p.Line("Approved %s.", text.Count(len(approved.Findings), "finding"))
			for _, objection := range approved.Remaining {
				p.Line("  still: %s", objection)
			}
			p.Next(approved.Next)
		},
		ids: func(approved approvals.Approved) []model.ID { return []model.ID{approved.ID} },
	}), "reason")
}

func (a *app) escalate() *cobra.Command {
	return requiring(command(a, spec[tasks.EscalateInput, tasks.Task]{
		use: "escalate [ID]", short: "Hand a task to people, with its evidence; the work is kept",
		example: `git decapod escalate --reason "The check contradicts the tests in billing/."`,
		op:      tasks.Escalate, print: taskWas("Escalated"), ids: taskID,
		args:  firstArg(func(in *tasks.EscalateInput) *string { return &in.ID }),
		flags: func(f flagSet, in *tasks.EscalateInput) { f.StringVar(&in.Reason, "reason", "", "what is in the way") },
	}), "reason")
}

// printWait says what a task needs of a person, and how they give it.
func printWait(p *printer, indent string, task tasks.Task) {
	wait := task.Claim.Waiting
	if wait.For == model.WaitEscalation {
		p.Block(indent, string(wait.Reason))
	}
	for _, evidence := range wait.Evidence {
		p.Line("%s- %s", indent, evidence)
	}
	if wait.For == model.WaitApproval {
		p.Line("%sTo answer: %s", indent, tasks.ApproveCommand(task.ID))
	} else {
		p.Line("%sTo answer: %s; or release, edit or waive it", indent, tasks.ReplyCommand(task.ID, "ANSWER"))
	}
}
