package cmd

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"git-decapod/internal/env"
	"git-decapod/internal/flow"
	"git-decapod/internal/rpc"
	"git-decapod/model"
)

// registry collects the operations of the commands as they are built. Only rpc has one.
type registry struct {
	pool       *flow.Pool
	operations map[*cobra.Command]rpc.Operation
	withheld   map[*cobra.Command]string // why a command has none
}

// server builds the commands again, for an app that has no terminal, no input,
// and standard error for its output.
func (a *app) server(pool *flow.Pool) rpc.Server {
	inner := &app{
		process: a.process, in: strings.NewReader(""), out: newPrinter(a.voice.w, a.process.Clock), voice: a.voice,
		registry: &registry{pool: pool, operations: map[*cobra.Command]rpc.Operation{}, withheld: map[*cobra.Command]string{}},
	}
	inner.root()
	// Declaring the root's flags has reset those that they fill in.
	inner.process = a.process
	inner.process.Ask, inner.process.Interactive = nil, false
	server := rpc.Server{Explain: explain, Withheld: map[string]rpc.Withheld{}}
	for c, why := range inner.registry.withheld {
		fix := c.CommandPath() + " -h"
		if why == forPeople {
			fix = "have a maintainer run " + c.CommandPath() + "; to ask for that: " + model.EscalateCommand("")
		}
		server.Withheld[operationName(c)] = rpc.Withheld{Why: why, Fix: fix}
	}
	for c, op := range inner.registry.operations {
		server.Operations = append(server.Operations, asCommandHasIt(c, op))
	}
	slices.SortFunc(server.Operations, func(x, y rpc.Operation) int { return cmp.Compare(x.Name, y.Name) })
	return server
}

func operationName(c *cobra.Command) string {
	return strings.Join(strings.Fields(strings.TrimPrefix(c.CommandPath(), c.Root().CommandPath())), ".")
}

// asCommandHasIt gives an operation its command's name and demands. It waits
// until all commands are built, as only then do they know their parents.
func asCommandHasIt(c *cobra.Command, op rpc.Operation) rpc.Operation {
	op.Name = operationName(c)
	// A summary's remark about "-" is for the command line alone.
	op.Summary, _, _ = strings.Cut(c.Short, `; "-"`)
	op.Required = strings.Fields(strings.ToLower(c.Use))[1:]
	c.Flags().VisitAll(func(flag *pflag.Flag) {
		field := strings.ReplaceAll(flag.Name, "-", "_")
		if flag.Annotations[cobra.BashCompOneRequiredFlag] != nil {
			op.Required = append(op.Required, field)
		}
		if _, own := flag.Value.(typed); own {
			op.MayBeEmpty = append(op.MayBeEmpty, field)
		}
	})
	return op
}

// register makes a command's operation callable. preset is its input once the flags have put in their defaults.
func (s spec[In, Out]) register(a *app, c *cobra.Command, preset In) {
	if s.cliOnly != "" {
		a.registry.withheld[c] = s.cliOnly
		return
	}
	a.registry.operations[c] = rpc.Operation{
		NewInput: func() any { return new(preset) },
		Output:   reflect.TypeFor[Out](),
		Run: func(ctx context.Context, dir string, in any) (any, error) {
			process := a.process
			process.Dir = cmp.Or(dir, process.Dir)
			var out Out
			opened := false
			work := func(e *env.Env) (err error) {
				opened = true
				out, err = s.op(ctx, e, *in.(*In))
				return err
			}
			var err error
			if s.opens != never {
				err = a.registry.pool.With(ctx, process, work)
			}
			if s.opens == never || s.opens == ifThere && !opened && model.HasCode(err, "no_repository") {
				err = work(&env.Env{Process: process})
			}
			return out, err
		},
	}
}
