package mcp

import (
	"cmp"
	"context"

	"git-decapod/internal/tasks"
	"git-decapod/model"
)

// defaultLimit keeps a long backlog from filling a model's context.
const defaultLimit = 20

// addInput is tasks.AddInput, described.
type addInput struct {
	Title       string   `json:"title" jsonschema:"One line."`
	Description string   `json:"description,omitempty" jsonschema:"What is wanted, and how to tell that it is done."`
	Kind        string   `json:"kind,omitempty" jsonschema:"Default code."`
	Priority    *int     `json:"priority,omitempty" jsonschema:"0 is the most urgent. Default 2."`
	Tags        []string `json:"tags,omitempty" jsonschema:"Labels to find it by."`
	DependsOn   []string `json:"depends_on,omitempty" jsonschema:"Tasks that must land first."`
	Parent      string   `json:"parent,omitempty" jsonschema:"The task that this is a part of."`
	Checks      []string `json:"checks,omitempty" jsonschema:"Shell commands that must pass with the change and fail without it."`
	Paths       []string `json:"paths,omitempty" jsonschema:"Patterns, such as billing/**, for all that it may touch."`
}

type findInput struct {
	ID     string   `json:"id,omitempty" jsonschema:"Show this one task in full, with its comments and dependencies. The other arguments then do nothing."`
	Query  string   `json:"query,omitempty" jsonschema:"Words to find in tasks and comments, finished ones too."`
	Status string   `json:"status,omitempty" jsonschema:"ready means open and waiting for no other task; it takes no query."`
	Tags   []string `json:"tags,omitempty" jsonschema:"Only tasks with all these tags."`
	Limit  int      `json:"limit,omitempty" jsonschema:"Default 20."`
}

type commentInput struct {
	ID      string `json:"id" jsonschema:"The task."`
	Text    string `json:"text" jsonschema:"What its next reader should know."`
	Release bool   `json:"release,omitempty" jsonschema:"Also give your claim back, for another to take. Your commits are kept."`
}

func backlogTools() []offer {
	return []offer{
		tool[addInput, tasks.Task]{
			name: "add_task", choices: map[string][]string{"kind": model.TaskKinds()},
			description: "Add a task to the shared backlog. Every change needs one. File what you notice on the way here, instead of widening your own task.",
			run: func(ctx context.Context, c *call, in addInput) (tasks.Task, error) {
				return c.inMain(ctx, tasks.Add, tasks.AddInput(in))
			},
		},
		tool[findInput, any]{
			name: "find_tasks", readOnly: true, run: findTasks,
			choices: map[string][]string{"status": tasks.Statuses()},
			description: "List, search or show tasks. With no arguments it lists the open and claimed ones, the most urgent first. " +
				"Every tool takes a task's whole id or its last seven characters.",
		},
		tool[commentInput, any]{
			name:        "comment",
			description: "Leave a comment on any task; it appears in that task's brief. With release, give up a task of yours.",
			run: func(ctx context.Context, c *call, in commentInput) (any, error) {
				ref := tasks.Ref{ID: in.ID}
				if in.Release {
					return c.nearTask(ctx, in.ID, tasks.Release, tasks.ReleaseInput{Ref: ref, Note: in.Text})
				}
				return c.nearTask(ctx, in.ID, tasks.Comment, tasks.CommentInput{Ref: ref, Text: in.Text})
			},
		},
	}
}

func findTasks(ctx context.Context, c *call, in findInput) (any, error) {
	filter, limit := tasks.Filter{Tags: in.Tags}, cmp.Or(in.Limit, defaultLimit)
	switch {
	case in.ID != "":
		return c.inMain(ctx, tasks.Show, tasks.Ref{ID: in.ID})
	case in.Query != "":
		return c.inMain(ctx, tasks.Search, tasks.SearchInput{Filter: filter, Query: in.Query, Status: in.Status, Limit: limit})
	}
	return c.inMain(ctx, tasks.List, tasks.ListInput{Filter: filter, Status: in.Status, Limit: limit})
}
