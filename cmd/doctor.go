package cmd

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"git-decapod/internal/doctor"
	"git-decapod/internal/env"
	"git-decapod/internal/flow"
	"git-decapod/internal/text"
)

// unopened is command for an operation that opens the repository itself, so as to work where no other can.
func unopened[In, Out any](a *app, op func(context.Context, env.Process, In) (Out, error), s spec[In, Out]) *cobra.Command {
	s.opens = never
	s.op = func(ctx context.Context, e *env.Env, in In) (Out, error) { return op(ctx, e.Process, in) }
	return command(a, s)
}

func (a *app) doctor() *cobra.Command {
	return unopened(a, flow.Doctor, spec[flow.DoctorInput, doctor.Report]{
		use: "doctor", short: "Check this clone and its state, and say how to mend what is wrong",
		example: "git decapod doctor\ngit decapod doctor --fix",
		print:   printDoctor,
		flags: func(f flagSet, in *flow.DoctorInput) {
			f.BoolVar(&in.Fix, "fix", false, "repair all that can be repaired without losing anything")
		},
	})
}

func printDoctor(p *printer, r doctor.Report) {
	p.Table("", func(t *text.Table) {
		for _, check := range r.Checks {
			t.Row(check.Name, styled(check.Status))
		}
	})
	for _, problem := range r.Fixed {
		p.Paragraph("%s: %s", text.Strong.Of(problem.Check), problem.Message)
		p.Line("  %s %s", text.Good.Of("fixed:"), problem.Did)
	}
	for _, problem := range r.Problems {
		p.Paragraph("%s: %s", text.Strong.Of(problem.Check), problem.Message)
		first, rest, _ := strings.Cut(problem.Fix, "\n")
		p.Fix("  ", first)
		p.Block("  ", rest)
	}
	if r.Healthy {
		p.Paragraph("%s", text.Good.Of("All is well."))
	} else {
		p.Paragraph("%s to mend.", text.Bad.Of(text.Count(len(r.Problems), "problem")))
	}
}
