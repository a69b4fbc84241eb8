package cmd

import (
	"cmp"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"git-decapod/internal/env"
)

// callsIn returns the arguments of each call of git decapod in some lines of shell.
func callsIn(t *testing.T, script string) (calls [][]string) {
	t.Helper()
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "example")
	if err != nil {
		t.Fatalf("%s: %v", script, err)
	}
	config := &expand.Config{Env: expand.FuncEnviron(func(name string) string { return map[string]string{"ROOT": "root"}[name] })}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 1 && call.Args[0].Lit() == "git" && call.Args[1].Lit() == "decapod" {
			args, err := expand.Fields(config, call.Args[2:]...)
			if err != nil {
				t.Fatal(err)
			}
			calls = append(calls, args)
		}
		return true
	})
	return calls
}

// parses fails for arguments that would be refused as bad usage.
func parses(args []string) error {
	root := newApp(env.Process{}, strings.NewReader(""), io.Discard, io.Discard).rootFor(args)
	root.InitDefaultHelpCmd()
	called, rest, err := root.Find(args)
	if err != nil || called.HasSubCommands() {
		return errors.New("it is not a command")
	}
	called.InitDefaultHelpFlag()
	err = called.ParseFlags(rest)
	if called.Flags().Changed("help") {
		return err
	}
	return cmp.Or(err, called.ValidateArgs(called.Flags().Args()), called.ValidateRequiredFlags(), checkFilled(called.Flags()))
}

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	t.Parallel()
	forEachCommand(t, func(t *testing.T, c *cobra.Command, _ []string) {
		if c.Short == "" || !strings.Contains(c.Example, c.CommandPath()) || !strings.Contains(c.UsageString(), c.Example) {
			t.Fatalf("summary %q, example %q", c.Short, c.Example)
		}
		for _, args := range callsIn(t, c.Example) {
			if err := parses(args); err != nil {
				t.Errorf("%q: %v", args, err)
			}
		}
	})
}
