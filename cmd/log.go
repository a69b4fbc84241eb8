package cmd

import (
	"cmp"

	"github.com/spf13/cobra"

	"git-decapod/internal/text"
	"git-decapod/internal/trace"
)

func (a *app) log() *cobra.Command {
	return command(a, spec[trace.LogInput, []trace.Entry]{
		use: "log [ID]", short: "Show the operations on the state, or one record's history with diffs",
		example: "git decapod log --limit 10\ngit decapod log 7k2m9qd",
		op:      trace.Log, print: printLog, essential: true,
		args: firstArg(func(in *trace.LogInput) *string { return &in.ID }),
		flags: func(f flagSet, in *trace.LogInput) {
			f.BoolVarP(&in.All, "all", "a", false, "every operation, even in a task's workspace")
			f.limit(&in.Limit, 50)
		},
	})
}

func printLog(p *printer, entries []trace.Entry) {
	if len(entries) > 0 && len(entries[0].Changes) > 0 {
		printHistory(p, entries)
		return
	}
	p.Table("", func(t *text.Table) {
		t.Spare = []int{0} // the commit
		for _, entry := range entries {
			t.Row(entry.Commit.Short(), p.When(entry.At), string(cmp.Or(entry.Agent, "-")), string(entry.Op), entry.Record.Short(), string(entry.Summary))
		}
	})
}

func printHistory(p *printer, entries []trace.Entry) {
	for i, entry := range entries {
		if i > 0 {
			p.Line("")
		}
		what := "a commit that names no operation"
		if entry.Op != "" {
			what = string(entry.Op + " by " + cmp.Or(entry.Agent, "git decapod"))
		}
		p.Line("%s  %s, %s", text.Strong.Of(entry.Commit.Short()), what, p.When(entry.At))
		for _, change := range entry.Changes {
			p.Line("  %s", change.Path)
			p.Diff("    ", change.Diff)
		}
	}
}
