package cmd

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"git-decapod/internal/obligations"
	"git-decapod/internal/text"
	"git-decapod/model"
)

func (a *app) obligation() *cobra.Command {
	ref := firstArg(func(in *obligations.Ref) *string { return &in.ID })
	id := func(o model.ObligationState) []model.ID { return []model.ID{o.ID} }
	add := command(a, spec[obligations.AddInput, model.ObligationState]{
		use: "add INTENT", short: "Record something that the base must come to satisfy",
		example: `git decapod obligation add "Exports survive a restart" --proof test --depends-on 5wd8k3n`,
		op:      obligations.Add, print: printObligation, ids: id,
		args: firstArg(func(in *obligations.AddInput) *string { return &in.Intent }),
		flags: func(f flagSet, in *obligations.AddInput) {
			f.list(&in.Proofs, "proof", "", "a `gate` that must be verified on the base")
			f.list(&in.DependsOn, "depends-on", "", "an `obligation` that must be met first")
		},
	})
	list := command(a, spec[obligations.ListInput, []model.ObligationState]{
		use: "list", short: "List the obligations, each after those that it depends on",
		example: "git decapod obligation list --status open",
		op:      obligations.List, print: printObligations,
		ids: eachID(id),
		flags: func(f flagSet, in *obligations.ListInput) {
			f.StringVarP(&in.Status, "status", "s", "", "only open, met or failed obligations")
			f.limit(&in.Limit, 0)
		},
	})
	show := command(a, spec[obligations.Ref, model.ObligationState]{
		use: "show ID", short: "Show an obligation, and all that keeps it from being met",
		example: "git decapod obligation show 5wd8k3n",
		op:      obligations.Show, args: ref, print: printObligation, essential: true,
	})
	graph := command(a, spec[obligations.Ref, obligations.Report]{
		use: "graph [ID]", short: "Show what depends on what: below one obligation, or among all",
		example: "git decapod obligation graph\ngit decapod obligation graph 5wd8k3n --format dot",
		op:      obligations.Graph, args: ref, formats: graphFormats(obligationGraph, "No obligations."), essential: true,
	})
	bind := requiringSpan(command(a, spec[obligations.BindInput, model.ObligationState]{
		use: "bind ID", short: "Record the state commit of the change that answers an obligation",
		example: "git decapod obligation bind 5wd8k3n --base origin/main --head HEAD",
		op:      obligations.Bind, print: printObligation, ids: id,
		args:  firstArg(func(in *obligations.BindInput) *string { return &in.ID }),
		flags: func(f flagSet, in *obligations.BindInput) { f.span(&in.Span) },
	}))
	verify := command(a, spec[obligations.Ref, obligations.Verification]{
		use: "verify [ID]", short: "Exit 1 unless an obligation is met, or all of them are",
		example: "git decapod obligation verify",
		op:      obligations.Verify, args: ref, print: printObligationsMet,
	})
	withdraw := requiring(command(a, spec[obligations.WithdrawInput, model.ObligationState]{
		use: "withdraw ID", short: "As a maintainer, stop asking for an obligation",
		example: `git decapod obligation withdraw 5wd8k3n --reason "Exports were dropped."`,
		op:      obligations.Withdraw, cliOnly: forPeople, ids: id,
		args:  firstArg(func(in *obligations.WithdrawInput) *string { return &in.ID }),
		flags: func(f flagSet, in *obligations.WithdrawInput) { f.StringVar(&in.Reason, "reason", "", "why") },
		print: func(p *printer, o model.ObligationState) { p.Line("Withdrew %s: %s", o.ID.Short(), o.Intent) },
	}), "reason")
	return a.group("obligation", "State what the base must satisfy, and see whether it does", add, list, show, graph, bind, verify, withdraw)
}

func printObligations(p *printer, all []model.ObligationState) {
	if len(all) == 0 {
		p.Line("No obligations.")
	}
	p.Table("", func(t *text.Table) {
		for _, o := range all {
			if len(o.Reasons) == 0 {
				t.Row(o.ID.Short(), styled(o.Status), string(o.Intent))
			} else {
				t.Row(o.ID.Short(), styled(o.Status), string(o.Intent)+" ("+o.Reasons[0].Reason+")")
			}
		}
	})
}

func printObligationLine(p *printer, o model.ObligationState) {
	p.Line("%s  %-6s  %s", o.ID.Short(), styled(o.Status), o.Intent)
}

func printShortfalls(p *printer, o model.ObligationState) {
	for _, lack := range o.Reasons {
		p.Line("  %s", lack.Reason)
		p.Fix("    ", lack.Fix)
	}
}

func printObligation(p *printer, o model.ObligationState) {
	printObligationLine(p, o)
	p.Line("  proofs      %s", cmp.Or(strings.Join(o.Proofs, ", "), "none"))
	for _, id := range o.DependsOn {
		p.Line("  depends on  %s", id.Short())
	}
	if b := o.Bound; b != nil {
		p.Line("  bound       %s..%s, %s by %s", b.Base.Short(), b.Head.Short(), p.When(b.At), b.By)
		p.Line("  root        %s", b.Root)
	}
	if len(o.Reasons) > 0 {
		p.Heading("Not met:")
		printShortfalls(p, o)
	}
}

func printObligationsMet(p *printer, v obligations.Verification) {
	if len(v.Obligations) == 0 {
		p.Line("There are no obligations, so none is met.")
		p.Next("git decapod obligation add INTENT --proof GATE")
		return
	}
	met := 0
	for _, o := range v.Obligations {
		if o.Status == model.ObligationMet {
			met++
			continue
		}
		printObligationLine(p, o)
		printShortfalls(p, o)
	}
	p.Line("%d of %s met on %s.", met, text.Count(len(v.Obligations), "obligation"), v.Base)
}
