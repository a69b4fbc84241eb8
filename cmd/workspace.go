package cmd

import (
	"os"

	"github.com/spf13/cobra"

	"git-decapod/internal/flow"
	"git-decapod/internal/text"
	"git-decapod/internal/workspace"
	"git-decapod/workspaces"
)

func (a *app) workspace() *cobra.Command {
	ref := firstArg(func(in *workspace.Ref) *string { return &in.ID })
	ensure := command(a, spec[workspace.EnsureInput, workspace.Ensured]{
		use: "ensure [ID]", short: "Make or resume a claimed task's workspace, and print its path",
		example: `cd "$(git decapod workspace ensure 7k2m9qd)"`,
		op:      flow.EnsureWorkspace,
		args:    firstArg(func(in *workspace.EnsureInput) *string { return &in.ID }),
		flags:   func(f flagSet, in *workspace.EnsureInput) { f.container(&in.Container) },
		print:   func(p *printer, w workspace.Ensured) { p.Line("%s", w.Path) },
	})
	list := command(a, spec[none, []workspace.Summary]{
		use: "list", short: "List this clone's workspaces",
		example: "git decapod workspace list",
		op:      workspace.List, print: printWorkspaces,
	})
	status := command(a, spec[workspace.Ref, workspace.Detail]{
		use: "status [ID]", short: "Show a workspace, and the work that only it holds",
		example: "git decapod workspace status",
		op:      workspace.Status, args: ref, print: printWorkspace,
	})
	publish := command(a, spec[workspace.Ref, workspace.Published]{
		use: "publish [ID]", short: "Push a workspace's proven branch, and the state",
		example: "git decapod prove && git decapod workspace publish",
		op:      workspace.Publish, args: ref,
		print: func(p *printer, w workspace.Published) {
			p.Line("Pushed %s to %s at %s.", w.Branch, w.Remote, w.Commit.Short())
		},
	})
	prune := command(a, spec[workspace.PruneInput, workspace.Pruning]{
		use: "prune", short: "Remove the workspaces that no live claim needs, never losing work",
		example: "git decapod workspace prune --dry-run",
		op:      workspace.Prune, print: printPruning,
		flags: func(f flagSet, in *workspace.PruneInput) {
			f.BoolVarP(&in.DryRun, "dry-run", "n", false, "only say what would be removed")
			f.BoolVar(&in.Force, "force", false, "also remove those with unsaved work, after saving it in a rescue ref")
		},
	})
	return a.group("workspace", "Manage the tasks' worktrees", ensure, a.workspaceRun(), list, status, publish, prune)
}

func (f flagSet) container(target *bool) {
	f.BoolVar(target, "container", false, "set the workspace up in the container that the policy names")
}

func (a *app) workspaceRun() *cobra.Command {
	return command(a, spec[workspace.RunInput, workspace.Ran]{
		use: "run COMMAND...", short: "Run a command in a workspace's container, and exit with its code",
		example: "git decapod workspace run -- make test\ngit decapod workspace run --task 7k2m9qd --timeout 5m -- make",
		op:      workspace.Run, print: func(*printer, workspace.Ran) {},
		flags: func(f flagSet, in *workspace.RunInput) {
			f.StringVar(&in.ID, "task", "", "use the workspace of this `task`")
			f.StringVar(&in.Timeout, "timeout", "", "remove the container after this `duration`, such as 5m, and exit 124")
		},
		args: func(args []string, in *workspace.RunInput) error {
			in.Command, in.Stderr = args, a.voice.w
			in.Stdin, _ = a.in.(*os.File)
			if !a.json {
				in.Stdout = flushing{a.out}
			}
			return nil
		},
	})
}

func printWorkspaces(p *printer, all []workspace.Summary) {
	if len(all) == 0 {
		p.Line("No workspaces.")
	}
	p.Details("", func(t *text.Table) {
		for _, w := range all {
			status := styled(w.Status)
			if w.Missing {
				status = text.Bad.Of(status.Text + ", missing")
			}
			t.Row(w.Task.Short(), status, w.Agent.ID, w.Path)
		}
	})
}

func printWorkspace(p *printer, w workspace.Detail) {
	p.Line("%s  %s", w.Task.Short(), text.Strong.Of(string(w.Title)))
	p.Details("  ", func(t *text.Table) {
		t.Row("status", styled(w.Status))
		t.Row("agent", w.Agent.ID)
		t.Row("branch", w.Branch)
		t.Row("path", w.Path)
	})
	if len(w.Unsaved) > 0 {
		p.Heading("Only here:")
		printUnsaved(p, w.Unsaved)
	}
	if w.Missing {
		p.Next("git decapod workspace ensure " + w.Task.Short())
	}
}

func printUnsaved(p *printer, all []workspaces.Unsaved) {
	const shown = 20
	p.Details("  ", func(t *text.Table) {
		for _, unsaved := range all[:min(len(all), shown)] {
			t.Row(unsaved.Kind, unsaved.Path)
		}
	})
	if len(all) > shown {
		p.Line("  and %d more", len(all)-shown)
	}
}

func printPruning(p *printer, all workspace.Pruning) {
	if len(all) == 0 {
		p.Line("Nothing to prune.")
	}
	for _, w := range all {
		verb, branch := "Would remove", "its branch stays"
		if w.Removed {
			verb = "Removed"
		}
		if w.BranchRemoved {
			branch = "with its branch, which the base holds"
		}
		if w.Kept != "" {
			p.Line("Kept %s (%s): %s", w.Path, w.Status, w.Kept)
			printUnsaved(p, w.Unsaved)
		} else {
			p.Line("%s %s (%s), %s", verb, w.Path, w.Status, branch)
		}
		if w.Rescue != "" {
			p.Line("  its unsaved work is in %s", w.Rescue)
		}
	}
}
