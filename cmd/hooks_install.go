package cmd

import (
	"github.com/spf13/cobra"

	"git-decapod/internal/flow"
)

func (a *app) hooks() *cobra.Command {
	server := func(f flagSet, in *flow.HooksInput) {
		f.BoolVar(&in.Server, "server", false, "the pre-receive hook of this bare repository, instead of a clone's hooks")
	}
	install := command(a, spec[flow.HooksInput, flow.Installation]{
		use: "install", short: "Install the pre-commit and pre-push hooks, beside any that are there",
		example: "git decapod hooks install\ngit decapod hooks install --server",
		op:      flow.InstallHooks, flags: server, print: func(p *printer, i flow.Installation) { printHooks(p, flow.Hooks(i)) },
	})
	uninstall := command(a, spec[flow.HooksInput, flow.Hooks]{
		use: "uninstall", short: "Take the hooks out, leaving what was there before",
		example: "git decapod hooks uninstall",
		op:      flow.UninstallHooks, flags: server, print: printHooks,
	})
	status := command(a, spec[flow.HooksInput, flow.Hooks]{
		use: "status", short: "Say whether git runs the hooks here",
		example: "git decapod hooks status",
		op:      flow.HookStatus, flags: server, print: printHooks,
	})
	return a.group("hooks", "Install and remove the git hooks", install, uninstall, status)
}

func printHooks(p *printer, reports flow.Hooks) {
	for _, report := range reports {
		var line string
		if report.Beside != "" {
			line += ", beside " + report.Beside
		}
		if report.Detail != "" {
			line += ": " + report.Detail
		}
		p.Line("  %-11s %s%s", report.Hook, styled(report.State), line)
		p.Block("    ", report.Fix)
	}
}
