package cmd

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"git-decapod/internal/env"
	"git-decapod/model"
)

// operation is what every command calls.
type operation[In, Out any] func(context.Context, *env.Env, In) (Out, error)

// spec describes a command. Its usage line also says how many arguments it takes.
type spec[In, Out any] struct {
	use, short, example string

	op operation[In, Out]
	// flags declares the flags, which fill in the input.
	flags func(f flagSet, in *In)
	// args puts the arguments into the input.
	args  func(args []string, in *In) error
	print func(*printer, Out)
	// formats stand in for print where --format gives a choice. The first is the default.
	formats []format[Out]
	ids     func(Out) []model.ID // for --quiet
	// essential says that the result is all that the command is for, so --quiet keeps it.
	essential bool
	opens     opening
	// cliOnly keeps the operation out of rpc, and is the reason that its callers are given.
	cliOnly string
}

const forPeople = "only a person at a terminal may do that, and never an agent"

// opening says whether a command needs a repository. Without one, its Env has only the process.
type opening int

const (
	always opening = iota
	ifThere
	never
)

func command[In, Out any](a *app, s spec[In, Out]) *cobra.Command {
	var in In
	c := &cobra.Command{Use: s.use, Short: s.short, Example: "  " + strings.ReplaceAll(s.example, "\n", "\n  "), Args: arity(s.use)}
	if s.flags != nil {
		s.flags(flagSet{c.Flags(), a}, &in)
	}
	if len(s.formats) > 0 {
		s.declareFormats(c.Flags())
	}
	if a.registry != nil {
		s.register(a, c, in)
	}
	c.RunE = a.checked(func(c *cobra.Command, args []string) error {
		if s.args != nil {
			if err := s.args(args, &in); err != nil {
				return err
			}
		}
		return a.with(c.Context(), s.opens, func(e *env.Env) error {
			out, err := s.op(c.Context(), e, in)
			if err != nil {
				return err
			}
			return s.show(a, out)
		})
	})
	return c
}

// checked runs a command whose line has parsed, unless a flag on it is empty.
func (a *app) checked(run func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return func(c *cobra.Command, args []string) error {
		a.parsed = true
		if err := checkFilled(c.Flags()); err != nil {
			return err
		}
		return run(c, args)
	}
}

func (s spec[In, Out]) show(a *app, out Out) error {
	a.exit = model.ExitOf(out)
	switch {
	case a.json:
		return a.out.JSON(out)
	case a.quiet && s.ids != nil:
		for _, id := range s.ids(out) {
			a.out.Line("%s", id)
		}
	case !a.quiet || a.exit != 0 || s.essential:
		s.print(a.out, out)
	}
	return nil
}

// arity reads a usage line, in which NAME is required, [NAME] optional and NAME... repeated.
func arity(use string) cobra.PositionalArgs {
	words := strings.Fields(use)[1:]
	least, repeated := len(words)-strings.Count(use, "["), strings.Contains(use, "...")
	return func(c *cobra.Command, args []string) error {
		switch takes := strings.Join(words, " "); {
		case len(args) < least:
			return fmt.Errorf("%s needs %s", c.CommandPath(), takes)
		case len(args) <= len(words) || repeated:
			return nil
		case len(words) == 0:
			return fmt.Errorf("%s takes no arguments, and was given %q", c.CommandPath(), args[0])
		default:
			return fmt.Errorf("%s takes %s, and was given %d arguments; words that belong together need quotes", c.CommandPath(), takes, len(args))
		}
	}
}

// firstArg returns an args function that puts the first argument, if there is one, in a field of the input.
func firstArg[In any](field func(*In) *string) func([]string, *In) error {
	return func(args []string, in *In) error {
		if len(args) == 0 {
			return nil
		}
		if strings.TrimSpace(args[0]) == "" {
			return errEmpty("the argument")
		}
		*field(in) = args[0]
		return nil
	}
}

// eachID gives a list's ids from the function that gives those of one item.
func eachID[T any](of func(T) []model.ID) func([]T) []model.ID {
	return func(all []T) (ids []model.ID) {
		for _, item := range all {
			ids = append(ids, of(item)...)
		}
		return ids
	}
}

func requiring(c *cobra.Command, flag string) *cobra.Command {
	_ = c.MarkFlagRequired(flag)
	return c
}
