package board

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"git-decapod/internal/env"
	"git-decapod/internal/flow"
	"git-decapod/model"
)

// Written says what went into a file.
type Written struct {
	File  string `json:"file"`
	Tasks int    `json:"tasks"`
}

// Write puts the page and all its data into one file.
func Write(ctx context.Context, e *env.Env, name string, explain Explain) (Written, error) {
	written := Written{File: name}
	if err := flow.PrepareBoard(ctx, e); err != nil {
		return written, err
	}
	flow.Watch(e)
	err := e.ReplaceFile(name, func(out io.Writer) error {
		done := e.Progress.Begin("reading the tasks and their history")
		pages, err := flow.TaskPages(ctx, e)
		if done(); err != nil {
			return err
		}
		byID := make(map[model.ID]flow.TaskPage, len(pages))
		for _, page := range pages {
			byID[page.Task.ID] = page
		}
		written.Tasks = len(pages)
		// A write that fails is remembered by the buffer, which ReplaceFile flushes.
		document := newPage("'none'")
		fmt.Fprint(out, document.head)
		for _, p := range append(parts(), part{"pages", func(context.Context, *env.Env) (any, error) { return byID, nil }}) {
			// Each is a block of its own, which the page parses only when a view needs it. The encoder escapes every '<'.
			fmt.Fprintf(out, `<script type="application/json" id="part-%s">`, p.name)
			if err := json.NewEncoder(out).Encode(p.answer(ctx, e, explain)); err != nil {
				return err
			}
			fmt.Fprint(out, "</script>\n")
		}
		fmt.Fprint(out, document.tail)
		return ctx.Err()
	})
	return written, err
}
