package cmd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"git-decapod/hooks"
	"git-decapod/internal/env"
	"git-decapod/internal/flow"
	"git-decapod/internal/text"
	"git-decapod/model"
)

// hook is what the installed hooks call. All that it says goes to standard error, as git expects.
func (a *app) hook() *cobra.Command {
	run := func(name string, judge func(*cobra.Command, []string, *env.Env, *printer) error) *cobra.Command {
		return &cobra.Command{Use: name, Short: "Run the " + name + " hook", Example: "  git decapod hook " + name, DisableFlagParsing: true, RunE: func(c *cobra.Command, args []string) error {
			a.parsed, a.json = true, false
			p := newPrinter(a.voice.w, a.process.Clock)
			// git gives a hook no terminal as input, but a push that a person typed can still prompt them.
			a.process.Interactive = a.voice.terminal
			return cmp.Or(a.with(c.Context(), always, func(e *env.Env) error { return judge(c, args, e, p) }), p.Flush())
		}}
	}
	receive := run("pre-receive", a.preReceive)
	receive.PreRun = func(*cobra.Command, []string) { a.process = a.process.AsServer() }
	claude := &cobra.Command{Use: "claude", Short: "Answer a hook of Claude Code", Example: "  git decapod hook claude < event.json", DisableFlagParsing: true, Run: func(c *cobra.Command, _ []string) {
		a.parsed = true
		// Claude Code would take exit code 2 for a refusal, so trouble is only told of.
		answer, err := hooks.Claude(c.Context(), a.process, a.in)
		if a.process.WarnOf("the hook could not judge this", err); answer != nil {
			_ = a.out.JSON(answer)
		}
	}}
	hook := a.group("hook", "Run a hook", run("pre-commit", a.preCommit), run("pre-push", a.prePush), receive, claude)
	hook.Hidden = true
	return hook
}

func (a *app) preCommit(c *cobra.Command, _ []string, e *env.Env, p *printer) error {
	report, err := hooks.PreCommit(c.Context(), e)
	if err == nil && !report.Allowed {
		a.exit = report.Exit()
		p.Line("%s", text.Bad.Of("git decapod refuses this commit:"))
		printEvidence(p, report)
		p.Fix("", report.Fix)
	}
	return err
}

func (a *app) prePush(c *cobra.Command, args []string, e *env.Env, p *printer) error {
	refused, err := hooks.PrePush(c.Context(), e, args, a.in)
	a.printRefused(p, "git decapod refuses to push", refused)
	return err
}

func (a *app) preReceive(c *cobra.Command, _ []string, e *env.Env, p *printer) error {
	refused, err := hooks.PreReceive(c.Context(), e, a.in)
	a.printRefused(p, "git decapod on the server refuses", refused)
	if slices.ContainsFunc(refused, func(ref flow.Refused) bool { return ref.Tree != "" }) {
		p.Line("The server knows only the runs and approvals that it has been sent. Before pushing again: git decapod sync")
	}
	return err
}

func (a *app) printRefused(p *printer, lead string, refused []flow.Refused) {
	for _, ref := range refused {
		a.exit = model.ExitRefused
		p.Line("%s %s:", text.Bad.Of(lead), strings.TrimPrefix(ref.Ref, "refs/heads/"))
		printVerdict(p, ref.Verdict)
		p.Fix("", ref.Fix)
	}
}
