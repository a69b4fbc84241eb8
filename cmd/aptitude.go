package cmd

import (
	"strings"

	"github.com/spf13/cobra"

	"git-decapod/internal/knowledge"
	"git-decapod/internal/text"
)

func (a *app) aptitude() *cobra.Command {
	key := firstArg(func(in *knowledge.KeyInput) *string { return &in.Key })
	was := func(verb string) func(*printer, knowledge.Preference) {
		return func(p *printer, pref knowledge.Preference) { p.Line("%s %s (%s)", verb, pref.Heading(), pref.Class) }
	}
	set := command(a, spec[knowledge.SetInput, knowledge.Preference]{
		use: "set KEY VALUE", short: "Record an advisory preference",
		example: `git decapod aptitude set test-style "Table-driven, one case to a line" --path '**/*_test.go'`,
		op:      knowledge.Set, print: was("Set"),
		args: func(args []string, in *knowledge.SetInput) error { in.Key, in.Value = args[0], args[1]; return nil },
		flags: func(f flagSet, in *knowledge.SetInput) {
			f.each(&in.Paths, "path", "a `pattern` for the files that it bears on")
		},
	})
	get := command(a, spec[knowledge.KeyInput, knowledge.Preference]{
		use: "get KEY", short: "Print a preference's value",
		example: "git decapod aptitude get test-style",
		op:      knowledge.Get, args: key, essential: true,
		print: func(p *printer, pref knowledge.Preference) { p.Block("", string(pref.Value)) },
	})
	list := command(a, spec[knowledge.ListInput, []knowledge.Preference]{
		use: "list", short: "List the preferences",
		example: "git decapod aptitude list",
		op:      knowledge.Preferences, print: printPreferences,
		flags: func(f flagSet, in *knowledge.ListInput) {
			f.each(&in.Paths, "path", "only those that bear on this `path`")
			f.limit(&in.Limit, 0)
		},
	})
	forget := command(a, spec[knowledge.KeyInput, knowledge.Preference]{
		use: "forget KEY", short: "End a preference",
		example: "git decapod aptitude forget test-style",
		op:      knowledge.Forget, args: key, print: was("Forgot"),
	})
	promote := command(a, spec[knowledge.PromoteInput, knowledge.Preference]{
		use: "promote KEY", short: "As a maintainer, make a preference procedural, on evidence",
		example: "git decapod aptitude promote test-style --evidence file:CONTRIBUTING.md#L12-L20",
		op:      knowledge.Promote, cliOnly: forPeople, print: was("Promoted"),
		args: firstArg(func(in *knowledge.PromoteInput) *string { return &in.Key }),
		flags: func(f flagSet, in *knowledge.PromoteInput) {
			f.each(&in.Evidence, "evidence", sourceUsage)
			f.StringVar(&in.Reason, "reason", "", "why it should be the way things are done")
		},
	})
	return a.group("aptitude", "Keep preferences about how the work is done", set, get, list, forget, promote)
}

func printPreferences(p *printer, all []knowledge.Preference) {
	if len(all) == 0 {
		p.Line("No preferences.")
	}
	p.Table("", func(t *text.Table) {
		for _, pref := range all {
			t.Row(pref.Key, string(pref.Class), strings.Join(pref.Bounds(), ", "), string(pref.Value))
		}
	})
}
