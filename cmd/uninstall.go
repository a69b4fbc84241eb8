package cmd

import (
	"github.com/spf13/cobra"

	"git-decapod/internal/flow"
)

func (a *app) uninstall() *cobra.Command {
	return unopened(a, flow.Uninstall, spec[none, flow.Uninstalled]{
		use: "uninstall", short: "Take out all that init put in this clone, keeping the state and any work",
		example: "git decapod uninstall",
		print: func(p *printer, u flow.Uninstalled) {
			if len(u.Removed) == 0 {
				p.Line("There was nothing to remove.")
			}
			for _, what := range u.Removed {
				p.Line("Removed %s", what)
			}
			for _, kept := range u.Kept {
				p.Line("Kept %s: %s", kept.What, kept.Why)
			}
			p.Paragraph("git decapod init, or any command that writes to the state, sets the clone up again.")
		},
	})
}
