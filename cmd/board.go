package cmd

import (
	"github.com/spf13/cobra"

	"git-decapod/internal/board"
	"git-decapod/internal/env"
	"git-decapod/internal/text"
	"git-decapod/model"
)

func (a *app) board() *cobra.Command {
	options, file := board.Options{Explain: explain, Ready: a.announceBoard}, ""
	c := &cobra.Command{
		Use: "board", Short: "Show in a browser what needs a person, what is moving and what is proven",
		Example: "  git decapod board\n  git decapod board --port 7420\n  git decapod board --out board.html",
		Args:    arity("board"),
	}
	c.Flags().IntVar(&options.Port, "port", 0, "the `port` on 127.0.0.1 to serve on (default: a free one)")
	c.Flags().StringVarP(&file, "out", "o", "", "write the board to one self-contained `file`, and serve nothing")
	c.RunE = a.checked(func(c *cobra.Command, _ []string) error {
		if file == "" {
			return a.with(c.Context(), never, func(e *env.Env) error { return board.Serve(c.Context(), e.Process, options) })
		}
		if c.Flags().Changed("port") {
			return model.ExitUsage.Errorf("usage", "--out serves nothing, so it takes no --port").WithFix("give one of them")
		}
		return a.with(c.Context(), always, func(e *env.Env) error {
			written, err := board.Write(c.Context(), e, file, explain)
			if err != nil {
				return err
			}
			return spec[none, board.Written]{print: printBoardFile}.show(a, written)
		})
	})
	return c
}

func printBoardFile(p *printer, written board.Written) {
	p.Line("Wrote the board, with %s, to %s.", text.Count(written.Tasks, "task"), written.File)
}

// announceBoard puts the address alone on stdout, for a script to read.
func (a *app) announceBoard(url string) error {
	a.process.Notef("the board is at this address until you press Ctrl-C; whoever has it can read the board")
	if !a.json {
		a.out.Line("%s", url)
	} else if err := a.out.JSON(struct {
		URL string `json:"url"`
	}{url}); err != nil {
		return err
	}
	return a.out.Flush()
}
