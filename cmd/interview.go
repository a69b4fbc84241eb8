package cmd

import (
	"github.com/spf13/cobra"

	"git-decapod/internal/flow"
	"git-decapod/internal/interview"
	"git-decapod/internal/text"
	"git-decapod/model"
)

func (a *app) interview() *cobra.Command {
	c := command(a, spec[struct{}, flow.Interviewed]{
		use: "interview", short: "Ask about the project, write its documents and record its decisions",
		example: "git decapod interview next\ngit decapod interview answer database PostgreSQL",
		op:      flow.Interview, cliOnly: "it asks at a terminal, where interview.next and interview.answer do not", print: printConversation,
	})
	c.Long = c.Short + ".\nAlone it asks at the terminal. Agents and scripts use next and answer."
	c.SuggestionsMinimumDistance = 2
	c.Args = func(c *cobra.Command, args []string) error {
		if len(args) > 0 {
			return unknownCommand(c, args[0])
		}
		return nil
	}
	c.AddCommand(
		command(a, spec[flow.NextQuestionInput, flow.Interviewed]{
			use: "next", short: "Show the next question",
			example: "git decapod interview next --json",
			op:      flow.NextQuestion, print: printNextQuestion, essential: true,
			flags: func(f flagSet, in *flow.NextQuestionInput) {
				f.BoolVar(&in.Again, "again", false, "go round again, with the earlier answers as defaults")
			},
		}),
		command(a, spec[interview.Reply, flow.Interviewed]{
			use: "answer [QUESTION] [ANSWER]", short: "Answer the next question, or the one that is named",
			example: "git decapod interview answer \"Small shops that send invoices\"\ngit decapod interview answer database PostgreSQL\ngit decapod interview answer --default",
			op:      flow.AnswerQuestion, print: printInterview, args: replyArgs,
			flags: func(f flagSet, in *interview.Reply) {
				f.BoolVar(&in.Default, "default", false, "take the default in place of an ANSWER")
				f.BoolVar(&in.Skip, "skip", false, "give no ANSWER; any earlier one stands")
			},
		}),
		command(a, spec[struct{}, flow.Interviewed]{
			use: "finish", short: "Skip the remaining questions, write the documents and show the proposals",
			example: "git decapod interview finish",
			op:      flow.FinishInterview, print: printInterview,
		}),
	)
	return c
}

func replyArgs(args []string, in *interview.Reply) error {
	if len(args) == 2 || len(args) == 1 && !in.Default && !in.Skip {
		in.Answer, args = args[len(args)-1], args[:len(args)-1]
	}
	return firstArg(func(in *interview.Reply) *string { return &in.Question })(args, in)
}

func printConversation(p *printer, out flow.Interviewed) {
	if p.Line(""); out.Done {
		printInterview(p, out)
		return
	}
	p.Line("Stopped, with %d to go. The answers so far are kept.", out.Remaining)
	p.Next(out.Next)
}

func printNextQuestion(p *printer, out flow.Interviewed) {
	printInterview(p, out)
	if len(out.Known) == 0 {
		return
	}
	p.Heading("Read from the repository, and not asked (name one to correct it):")
	p.Table("  ", func(t *text.Table) {
		for _, known := range out.Known {
			t.Row(known.ID, known.Answer, "from "+known.From)
		}
	})
}

func printInterview(p *printer, out flow.Interviewed) {
	switch {
	case out.Question != nil:
		p.Block("", flow.DescribeQuestion(out))
		if out.Question.Default != "" {
			p.Next(out.Next + " (or --default, or --skip)")
		} else {
			p.Next(out.Next + " (or --skip)")
		}
	case out.InterviewOutcome != nil:
		printRoundEnd(p, *out.InterviewOutcome)
	case out.Done:
		p.Line("The interview is finished. To go round again: git decapod interview next --again")
	default:
		p.Line("No question is left, and the answers are not yet recorded.")
		p.Next(out.Next)
	}
}

func printRoundEnd(p *printer, out flow.InterviewOutcome) {
	p.Line("Documents (nothing has been committed):")
	for _, document := range out.Documents {
		switch {
		case document.Status != interview.Kept:
			p.Line("  %-10s %s", document.Status, document.Path)
		case document.Diff == "":
			p.Line("  %-10s %s is edited, and its answers are the same", document.Status, document.Path)
		default:
			p.Line("  %-10s %s is edited, so it was left alone. This would have changed:", document.Status, document.Path)
			p.Diff("    ", document.Diff)
		}
	}
	if len(out.Nodes) == 0 {
		p.Paragraph("No recorded answer has changed.")
	} else {
		p.Heading("Recorded:")
		p.Table("  ", func(t *text.Table) {
			for _, node := range out.Nodes {
				t.Row(node.Change, node.ID.Short(), string(node.Title))
			}
		})
	}
	for _, proposal := range [][2]string{{model.ProofsFile, out.Proposals.Proofs}, {model.OverrideFile, out.Proposals.Override}} {
		if proposal[1] != "" {
			p.Heading("Proposed for the end of %s:", proposal[0])
			p.Block("", "\n"+proposal[1])
		}
	}
}
