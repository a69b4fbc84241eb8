package cmd

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"git-decapod/internal/flow"
	"git-decapod/internal/rpc"
	"git-decapod/model"
)

func (a *app) rpc() *cobra.Command {
	var serve, list bool
	c := &cobra.Command{
		Use: "rpc [OP] [JSON]", Short: `Call an operation with JSON ("-" reads standard input), or serve JSON-RPC`,
		Example: `  git decapod rpc todo.add '{"title": "Fix the parser", "priority": 1}'
  git decapod rpc --list
  git decapod rpc --stdin`,
	}
	c.Flags().BoolVar(&serve, "stdin", false, "serve JSON-RPC 2.0, a request on each line, until the input ends")
	c.Flags().BoolVar(&list, "list", false, "describe the operations, or only OP, with their schemas")
	c.Args = func(c *cobra.Command, args []string) error {
		if serve && (list || len(args) > 0) || list && len(args) > 1 || !serve && !list && len(args) == 0 {
			return errors.New("git decapod rpc takes one of: OP [JSON], --list [OP], --stdin")
		}
		return arity(c.Use)(c, args)
	}
	c.RunE = func(c *cobra.Command, args []string) (err error) {
		// A server's output holds nothing but answers, so what ends it goes to standard error.
		a.parsed, a.json = true, !serve
		a.voice.heed(a.quiet, true)
		if a.process.Binary, err = os.Executable(); err != nil {
			return err
		}
		var pool flow.Pool
		defer pool.Close()
		server := a.server(&pool)
		var out any
		switch {
		case serve:
			a.catchSignals()
			return server.Serve(c.Context(), a.in, flushing{a.out}, a.process.WarnOf)
		case list:
			out, err = server.List(args...)
		default:
			out, err = a.callOnce(c.Context(), server, args)
		}
		if err != nil {
			return err
		}
		a.exit = model.ExitOf(out)
		return a.out.JSON(out)
	}
	return c
}

func (a *app) callOnce(ctx context.Context, server rpc.Server, args []string) (_ any, err error) {
	params := "{}"
	if len(args) > 1 {
		params = args[1]
	}
	if params == "-" {
		if params, err = a.readText("-"); err != nil {
			return nil, err
		}
	}
	if strings.TrimSpace(params) == "" {
		return nil, errEmpty("the JSON")
	}
	a.catchSignals()
	return server.Call(ctx, args[0], []byte(params))
}

// flushing sends each answer as it is written, since the caller is waiting for it.
type flushing struct{ out *printer }

func (f flushing) Write(data []byte) (int, error) {
	n, err := f.out.Write(data)
	return n, cmp.Or(err, f.out.Flush())
}
