package mcp

import (
	"cmp"
	"context"

	"git-decapod/internal/docs"
	"git-decapod/internal/env"
	"git-decapod/internal/flow"
	"git-decapod/internal/knowledge"
	"git-decapod/model"
)

const defaultHits = 5

type briefInput struct {
	ID     string   `json:"id,omitempty" jsonschema:"The task."`
	Paths  []string `json:"paths,omitempty" jsonschema:"Files or patterns that you will touch, from the top of the repository."`
	Budget int      `json:"budget,omitempty" jsonschema:"At most this many characters. Default 6000."`
}

type searchInput struct {
	Query string `json:"query" jsonschema:"A few words."`
	Limit int    `json:"limit,omitempty" jsonschema:"Results of each sort. Default 5."`
}

type found struct {
	Knowledge []knowledge.Node `json:"knowledge"`
	Articles  []docs.Hit       `json:"articles"`
}

type recordInput struct {
	Title      string   `json:"title" jsonschema:"The fact or decision, in one line."`
	Type       string   `json:"type" jsonschema:"A decision or commitment needs a source, and can only be superseded."`
	Body       string   `json:"body,omitempty" jsonschema:"The detail, and the reasons."`
	Sources    []string `json:"sources,omitempty" jsonschema:"Each is file:PATH[#L10-L20], url:URL, cmd:COMMAND or commit:REV."`
	Paths      []string `json:"paths,omitempty" jsonschema:"Patterns for the files that it bears on."`
	Supersedes string   `json:"supersedes,omitempty" jsonschema:"The id of the record whose place it takes."`
	Task       string   `json:"task,omitempty" jsonschema:"Your task, so that sources are read in its workspace."`
}

func knowledgeTools() []offer {
	return []offer{
		tool[briefInput, flow.Briefing]{
			name: "brief", readOnly: true,
			description: "Get what bears on a task or some paths: the gates to pass, rules, earlier decisions and standards. " +
				"start gives it once; ask again before touching other paths, or when you have lost it.",
			run: func(ctx context.Context, c *call, in briefInput) (flow.Briefing, error) {
				return c.nearTask(ctx, in.ID, flow.Brief, flow.BriefInput{ID: in.ID, Paths: in.Paths, Budget: in.Budget})
			},
		},
		tool[searchInput, found]{
			name: "search", readOnly: true,
			description: "Search the project's recorded decisions and lessons, and the sections of its standards. Use it before a design choice. " +
				"A whole article is the resource " + articlePrefix + "ID. For tasks use find_tasks.",
			run: func(ctx context.Context, c *call, in searchInput) (found, error) { return c.inMain(ctx, search, in) },
		},
		tool[recordInput, knowledge.Node]{
			name: "record", choices: map[string][]string{"type": model.NodeTypes()},
			description: "Record a decision, lesson or other knowledge that later work should have, where search and briefs will find it. " +
				"It is shared with the whole team: no secrets, and no notes on progress.",
			run: func(ctx context.Context, c *call, in recordInput) (knowledge.Node, error) {
				return c.nearTask(ctx, in.Task, knowledge.Add, knowledge.AddInput{
					Title: in.Title, Type: in.Type, Body: in.Body, Sources: in.Sources, Paths: in.Paths, Supersedes: in.Supersedes,
				})
			},
		},
	}
}

func search(ctx context.Context, e *env.Env, in searchInput) (out found, err error) {
	limit := cmp.Or(in.Limit, defaultHits)
	if out.Knowledge, err = knowledge.Search(ctx, e, knowledge.SearchInput{Query: in.Query, Limit: limit}); err != nil {
		return out, err
	}
	out.Articles, err = docs.Search(ctx, e, docs.Query{Words: in.Query, Limit: limit})
	return out, err
}
