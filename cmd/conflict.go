package cmd

import (
	"cmp"

	"github.com/spf13/cobra"

	"git-decapod/internal/conflicts"
	"git-decapod/model"
)

func (a *app) conflict() *cobra.Command {
	list := command(a, spec[conflicts.ListInput, []conflicts.Conflict]{
		use: "list", short: "List the open conflicts, oldest first",
		example: "git decapod conflict list",
		op:      conflicts.List, print: printConflictList,
		flags: func(f flagSet, in *conflicts.ListInput) {
			f.BoolVarP(&in.All, "all", "a", false, "the resolved ones too")
			f.limit(&in.Limit, 0)
		},
		ids: eachID(func(c conflicts.Conflict) []model.ID { return []model.ID{c.ID} }),
	})
	show := command(a, spec[conflicts.Ref, conflicts.Detail]{
		use: "show ID", short: "Show a conflict's two values, and how they differ",
		example: "git decapod conflict show 4hx0b2n",
		op:      conflicts.Show, print: printConflict, essential: true,
		args: firstArg(func(in *conflicts.Ref) *string { return &in.ID }),
	})
	resolve := command(a, spec[conflicts.ResolveInput, conflicts.Conflict]{
		use: "resolve ID", short: "Keep the published value, or take the other as an edit",
		example: "git decapod conflict resolve 4hx0b2n --take other",
		op:      conflicts.Resolve, print: printResolution,
		args: firstArg(func(in *conflicts.ResolveInput) *string { return &in.ID }),
		flags: func(f flagSet, in *conflicts.ResolveInput) {
			f.StringVar(&in.Take, "take", model.TakeKept, "which `value` stands: kept or other")
		},
		ids: func(c conflicts.Conflict) []model.ID { return []model.ID{c.ID} },
	})
	return a.group("conflict", "See and settle the changes that gave way in a merge of the state", list, show, resolve)
}

func printConflictList(p *printer, all []conflicts.Conflict) {
	if len(all) == 0 {
		p.Line("No conflicts.")
		return
	}
	records := make([]model.Conflict, len(all))
	for i, c := range all {
		records[i] = c.Conflict
	}
	printConflicts(p, "", records)
	p.Next("git decapod conflict show " + all[0].ID.Short())
}

func printConflict(p *printer, c conflicts.Detail) {
	p.Line("%s  %s, %s, %s", c.ID.Short(), c.Status, c.Cause, p.When(c.At))
	p.Line("In %s of %s", cmp.Or(c.Field, "the whole"), c.Record)
	value := func(heading string, value model.Text) {
		p.Heading("%s", heading)
		p.Block("  ", string(cmp.Or(value, "(nothing)")))
	}
	value("Kept, as published:", c.Kept)
	value("Other, which gave way:", c.Other)
	p.Heading("From kept to other:")
	p.Diff("  ", cmp.Or(c.Diff, "(nothing)"))
	if c.Current != c.Kept && c.Current != c.Other {
		value("Now:", c.Current)
	}
	switch {
	case c.Resolved != nil:
		p.Line("")
		printResolution(p, c.Conflict)
	case c.Instead != "":
		p.Paragraph("No edit can set the other value. Instead: %s", c.Instead)
		p.Next(c.KeepCommand())
	default:
		p.Next(c.KeepCommand() + "; or, for the other value: git decapod conflict resolve " + c.ID.Short() + " --take other")
	}
}

func printResolution(p *printer, c conflicts.Conflict) {
	if c.Resolved == nil {
		return
	}
	p.Line("Conflict %s is resolved: %s took the %s value.", c.ID.Short(), c.Resolved.By, c.Resolved.Took)
	if c.OtherTaken && c.Resolved.Took != model.TakeOther {
		p.Line("Meanwhile another clone took the other value, and that edit holds.")
	}
}
