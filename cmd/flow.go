package cmd

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"git-decapod/internal/flow"
	"git-decapod/internal/text"
	"git-decapod/model"
)

// none is the input of an operation that takes none.
type none = struct{}

func (a *app) initCommand() *cobra.Command {
	return command(a, spec[none, flow.Initialized]{
		use: "init", short: "Set up this clone, and propose gates if the project has none",
		example: "git decapod init",
		op:      flow.Init, print: printInitialized,
	})
}

func printInitialized(p *printer, done flow.Initialized) {
	if len(done.Wrote) > 0 {
		p.Line("Wrote %s. Review them: they decide what counts as proven.", strings.Join(done.Wrote, ", "))
	}
	state := "stays in this clone"
	if done.Remote != "" {
		state = "travels with fetch and push to " + done.Remote
	}
	p.Line("The base is %s. The state %s.", done.Base, state)
	if len(done.Kinds) > 0 {
		p.Heading("Gates, proposed for %s:", strings.Join(done.Kinds, " and "))
	} else {
		p.Heading("Gates:")
	}
	printSteps(p, done.Gates)
	p.Heading("Hooks:")
	printHooks(p, done.Hooks)
	p.Next(done.Next)
}

func (a *app) start() *cobra.Command {
	return command(a, spec[flow.StartInput, flow.Started]{
		use: "start [ID]", short: "Claim a task or the next ready one, make its workspace, and print its brief",
		example: "git decapod start\ngit decapod start 7k2m9qd --agent claude\ngit decapod start 3fj8w0c --on 7k2m9qd",
		op:      flow.Start,
		args:    firstArg(func(in *flow.StartInput) *string { return &in.ID }),
		flags: func(f flagSet, in *flow.StartInput) {
			f.claim(&in.ClaimInput)
			f.StringVar(&in.Agent, "agent", "", "work as a new instance of this agent; the workspace keeps its session")
			f.StringVar(&in.On, "on", "", "stack on the unlanded work of this `task`")
			f.container(&in.Container)
		},
		print: func(p *printer, started flow.Started) {
			p.Line("Claimed as %s, on branch %s.", started.Task.ClaimedBy, started.Workspace.Branch)
			p.Line("")
			p.Block("", started.Brief)
		},
		ids: func(started flow.Started) []model.ID { return taskID(started.Task) },
	})
}

func (a *app) finish() *cobra.Command {
	return command(a, spec[flow.FinishInput, flow.Outcome]{
		use: "finish [ID]", short: "Prove what is missing, push the branch, and mark the task done",
		example: "git decapod finish\ngit decapod finish --land",
		op:      flow.Finish, print: printOutcome,
		args: firstArg(func(in *flow.FinishInput) *string { return &in.ID }),
		flags: func(f flagSet, in *flow.FinishInput) {
			f.BoolVar(&in.Land, "land", false, "then land it")
			f.running(&in.Running)
		},
	})
}

func (a *app) land() *cobra.Command {
	return command(a, spec[flow.LandInput, flow.Outcome]{
		use: "land [ID]", short: "Prove a done task merged with the base, and advance the default branch",
		example: "git decapod land 7k2m9qd",
		op:      flow.Land, print: printOutcome,
		args:  firstArg(func(in *flow.LandInput) *string { return &in.ID }),
		flags: func(f flagSet, in *flow.LandInput) { f.running(&in.Running) },
	})
}

func printOutcome(p *printer, o flow.Outcome) {
	printEvidence(p, o.Report)
	if o.PushedTo != "" {
		p.Line("Pushed %s to %s.", o.Branch, o.PushedTo)
	}
	id, next := o.Task.Short(), o.Fix
	switch {
	case o.Landed != nil:
		p.Line("Task %s has %s: %s holds it in %s.", id, styled("landed"), cmp.Or(o.Base, "the base"), o.Landed.Commit.Short())
	case o.Verified:
		p.Line("Task %s is %s and done. Land it, or merge its pull request.", id, styled("verified"))
		next = "git decapod land " + id
	case o.AwaitsApproval() && o.Status == model.StatusDone:
		p.Line("Task %s is done, and its landing %s.", id, text.Caution.Of("waits for a maintainer's approval"))
	case o.AwaitsApproval():
		p.Line("Task %s %s; nothing else is missing.", id, text.Caution.Of("waits for a maintainer's approval"))
	case o.Status == model.StatusDone:
		p.Line("%s %s. Task %s is done, but has not landed.", text.Bad.Of("Not verified:"), o.Subject(), id)
	default:
		p.Line("%s %s. Task %s is not done.", text.Bad.Of("Not verified:"), o.Subject(), id)
	}
	printRelated(p, "Now ready:", o.Unblocked)
	printSignals(p, o.Signals)
	printNext(p, next, o.Verdict)
}

func (a *app) sync() *cobra.Command {
	return command(a, spec[none, flow.Synced]{
		use: "sync", short: "Fetch, merge and push the state",
		example: "git decapod sync",
		op:      flow.Sync,
		print: func(p *printer, s flow.Synced) {
			switch {
			case s.Remote == "":
				p.Line("The state stays in this clone: there is no remote for it.")
			case s.Received && s.Sent:
				p.Line("Exchanged changes with %s.", s.Remote)
			case s.Received:
				p.Line("Received changes from %s.", s.Remote)
			case s.Sent:
				p.Line("Sent changes to %s.", s.Remote)
			default:
				p.Line("Already in step with %s.", s.Remote)
			}
			if s.Conflicts > 0 {
				p.Line("%s to look at.", text.Count(s.Conflicts, "open conflict"))
				p.Next("git decapod conflict list")
			}
		},
	})
}
