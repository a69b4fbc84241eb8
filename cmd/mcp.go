package cmd

import (
	"strings"

	"github.com/spf13/cobra"

	"git-decapod/internal/docs"
	"git-decapod/internal/env"
	"git-decapod/internal/mcp"
)

func (a *app) mcp() *cobra.Command {
	options := mcp.Options{In: a.in, Out: flushing{a.out}, Explain: explain, Render: a.articleText, Version: thisBuild().Version}
	c := &cobra.Command{
		Use: "mcp", Short: "Serve the loop to an agent's client, over the Model Context Protocol on standard input and output",
		Example: "  git decapod mcp\n  git decapod mcp --agent reviewer",
		Args:    arity("mcp"),
	}
	c.Flags().StringVar(&options.Agent, "agent", "", "work as a new instance of this agent, or as exactly NAME/INSTANCE (default: the client's name)")
	c.RunE = a.checked(func(c *cobra.Command, _ []string) error {
		return a.with(c.Context(), never, func(e *env.Env) error { return mcp.Serve(c.Context(), e.Process, options) })
	})
	return c
}

func (a *app) articleText(article docs.Shown) string {
	var written strings.Builder
	p := newPrinter(&written, a.process.Clock)
	printArticle(p, article)
	_ = p.Flush()
	return written.String()
}
