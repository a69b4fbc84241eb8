package cmd

import (
	"github.com/spf13/cobra"

	"git-decapod/internal/tasks"
	"git-decapod/model"
)

func (f flagSet) claim(in *tasks.ClaimInput) {
	f.filter(&in.Filter)
	f.lease(&in.Lease)
}

func (f flagSet) lease(target *string) {
	f.StringVar(target, "lease", "", "how long an agent's claim lasts without work, such as `30m`")
}

func (f flagSet) note(in *tasks.ReleaseInput) {
	f.text("note", "m", "a comment to leave on the task", func(s string) { in.Note = s })
}

func (a *app) todoClaim() *cobra.Command {
	return command(a, spec[tasks.ClaimInput, tasks.Task]{
		use: "claim [ID]", short: "Claim a task, or the next ready one",
		example: "git decapod todo claim\ngit decapod todo claim 7k2m9qd --lease 30m",
		op:      tasks.Claim, flags: flagSet.claim, print: taskWas("Claimed"), ids: taskID,
		args: firstArg(func(in *tasks.ClaimInput) *string { return &in.ID }),
	})
}

func (a *app) todoRenew() *cobra.Command {
	return command(a, spec[tasks.RenewInput, tasks.Task]{
		use: "renew [ID]", short: "Start a claim's lease again",
		example: "git decapod todo renew 7k2m9qd",
		op:      tasks.Renew, print: taskWas("Renewed"), ids: taskID,
		args:  firstArg(func(in *tasks.RenewInput) *string { return &in.ID }),
		flags: func(f flagSet, in *tasks.RenewInput) { f.lease(&in.Lease) },
	})
}

func (a *app) todoRelease() *cobra.Command {
	return command(a, spec[tasks.ReleaseInput, tasks.Task]{
		use: "release [ID]", short: "Give a task back; its workspace and branch stay",
		example: `git decapod todo release 7k2m9qd --note "The fix belongs in the lexer."`,
		op:      tasks.Release, flags: flagSet.note, print: taskWas("Released"), ids: taskID,
		args: firstArg(func(in *tasks.ReleaseInput) *string { return &in.ID }),
	})
}

func (a *app) todoHandoff() *cobra.Command {
	c := command(a, spec[tasks.HandoffInput, tasks.Task]{
		use: "handoff [ID]", short: "Pass a claim to another agent or person",
		example: `git decapod todo handoff 7k2m9qd --to reviewer --note "Only the docs are left."`,
		op:      tasks.Handoff, print: taskWas("Handed off"), ids: taskID,
		args: firstArg(func(in *tasks.HandoffInput) *string { return &in.ID }),
		flags: func(f flagSet, in *tasks.HandoffInput) {
			f.StringVar(&in.To, "to", "", "the `agent` or email that takes it")
			f.note(&in.ReleaseInput)
		},
	})
	return requiring(c, "to")
}

func closedID(closed tasks.Closed) []model.ID { return taskID(closed.Task) }

func (a *app) todoDone() *cobra.Command {
	return command(a, spec[tasks.DoneInput, tasks.Closed]{
		use: "done [ID]", short: "Mark a task done, if its work unit is verified",
		example: "git decapod prove && git decapod todo done",
		op:      tasks.Done, print: closedAs("Done"), ids: closedID,
		args: firstArg(func(in *tasks.DoneInput) *string { return &in.ID }),
		flags: func(f flagSet, in *tasks.DoneInput) {
			f.StringVar(&in.Waive, "waive", "", "a maintainer's `reason` to close it without proof; it shows as waived ever after")
		},
	})
}

func (a *app) todoArchive() *cobra.Command {
	c := command(a, spec[tasks.ArchiveInput, tasks.Closed]{
		use: "archive [ID]", short: "End a task without doing it",
		example: `git decapod todo archive 7k2m9qd --reason "Filed twice."`,
		op:      tasks.Archive, print: closedAs("Archived"), ids: closedID,
		args: firstArg(func(in *tasks.ArchiveInput) *string { return &in.ID }),
		flags: func(f flagSet, in *tasks.ArchiveInput) {
			f.StringVar(&in.Reason, "reason", "", "why it will not be done")
		},
	})
	return requiring(c, "reason")
}

func (a *app) todoReopen() *cobra.Command {
	return command(a, spec[tasks.ReleaseInput, tasks.Task]{
		use: "reopen [ID]", short: "Make a done or archived task open again",
		example: `git decapod todo reopen 7k2m9qd --note "It still fails on empty input."`,
		op:      tasks.Reopen, flags: flagSet.note, print: taskWas("Reopened"), ids: taskID,
		args: firstArg(func(in *tasks.ReleaseInput) *string { return &in.ID }),
	})
}
