package flow

import (
	"cmp"
	"context"
	"slices"
	"time"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/tasks"
	"git-decapod/model"
)

// Card is a task as lists and graphs show it.
type Card struct {
	ID        model.ID       `json:"id"`
	Title     model.Text     `json:"title"`
	Kind      model.TaskKind `json:"kind"`
	Priority  int            `json:"priority"`
	Stage     tasks.Stage    `json:"stage"`
	Basis     model.Basis    `json:"basis,omitempty"`
	Who       string         `json:"who,omitempty"` // holds it, or closed it
	At        time.Time      `json:"at"`            // when it came to this stage
	Tags      []model.Text   `json:"tags,omitempty"`
	DependsOn []model.ID     `json:"depends_on,omitempty"`
	Parent    model.ID       `json:"parent,omitempty"`
	Text      model.Text     `json:"text,omitempty"` // all else that a search looks in

	task *tasks.Task
}

func cardOf(task *tasks.Task) Card {
	card := Card{
		ID: task.ID, Title: task.Title, Kind: task.Kind, Priority: task.Priority, Stage: task.Stage(), At: task.CreatedAt,
		Tags: task.Tags, DependsOn: task.DependsOn, Parent: task.Parent, task: task,
	}
	switch {
	case task.Closed != nil:
		card.Who, card.At, card.Basis = task.Closed.By.ID, task.Closed.At, task.Closed.Basis
	case card.Stage == tasks.StageWaiting:
		card.Who, card.At = task.Claim.Holder.ID, task.Claim.Waiting.At
	case card.Stage == tasks.StageLapsed:
		card.Who, card.At = task.Claim.Holder.ID, task.Claim.ExpiresAt
	case task.Claim != nil:
		card.Who, card.At = task.Claim.Holder.ID, task.Claim.At
	}
	return card
}

func findCards(ctx context.Context, e *env.Env, state *gitstore.Snapshot, queries ...gitstore.TaskQuery) ([]Card, error) {
	all := []Card{}
	for _, q := range queries {
		found, err := tasks.Find(ctx, e, state, q)
		if err != nil {
			return nil, err
		}
		all = slices.Grow(all, len(found))
		for i := range found {
			all = append(all, cardOf(&found[i]))
		}
	}
	return all, nil
}

func cards(ctx context.Context, e *env.Env) (*gitstore.Snapshot, []Card, error) {
	state, err := e.State(ctx)
	if err != nil {
		return nil, nil, err
	}
	all, err := findCards(ctx, e, state, gitstore.TaskQuery{})
	return state, all, err
}

// heldCards returns the tasks that have a claim, live or lapsed.
func heldCards(ctx context.Context, e *env.Env, state *gitstore.Snapshot) ([]Card, error) {
	claims, err := state.Find[model.Claim](ctx, model.KindClaim, gitstore.Query{})
	if err != nil {
		return nil, err
	}
	queries := make([]gitstore.TaskQuery, len(claims))
	for i, claim := range claims {
		queries[i].ID, queries[i].States = claim.Task, []string{model.StateUnfinished}
	}
	held, err := findCards(ctx, e, state, queries...)
	// By urgency and age, as a renewed lease must not make a row jump.
	slices.SortFunc(held, func(a, b Card) int { return cmp.Or(a.Priority-b.Priority, a.At.Compare(b.At), cmp.Compare(a.ID, b.ID)) })
	return held, err
}

// countStages asks the index, which spares the first page a read of every task.
func countStages(ctx context.Context, e *env.Env, state *gitstore.Snapshot, held []Card) (counts map[tasks.Stage]int, err error) {
	in := func(state string, blocked *bool) gitstore.TaskQuery {
		return gitstore.TaskQuery{States: []string{state}, Blocked: blocked, Now: e.Now()}
	}
	counts = map[tasks.Stage]int{}
	for stage, q := range map[tasks.Stage]gitstore.TaskQuery{
		tasks.StageReady: in(model.StateUnfinished, new(false)), tasks.StageBlocked: in(model.StateUnfinished, new(true)),
		tasks.StageUnlanded: in(model.StateUnlanded, nil), tasks.StageDone: in(model.StateSettled, nil), tasks.StageArchived: in(model.StateArchived, nil),
	} {
		if counts[stage], err = state.CountTasks(ctx, q); err != nil {
			return nil, err
		}
	}
	for _, card := range held {
		if counts[card.Stage]++; len(card.task.BlockedBy) > 0 {
			counts[tasks.StageBlocked]--
		} else {
			counts[tasks.StageReady]--
		}
	}
	return counts, nil
}

// BoardTasks returns every task, by priority and then age.
func BoardTasks(ctx context.Context, e *env.Env) ([]Card, error) {
	state, all, err := cards(ctx, e)
	if err != nil {
		return nil, err
	}
	comments, err := commentsByTask(ctx, state)
	for i, card := range all {
		all[i].Text = card.task.Description + "\n" + card.task.OldID + "\n" + card.task.Assignee
		for _, comment := range comments[card.ID] {
			all[i].Text += "\n" + comment.Text
		}
	}
	return all, err
}

func commentsByTask(ctx context.Context, state *gitstore.Snapshot) (map[model.ID][]model.Comment, error) {
	all, err := state.Find[model.Comment](ctx, model.KindComment, gitstore.Query{})
	byTask := map[model.ID][]model.Comment{}
	for _, comment := range all {
		byTask[comment.Task] = append(byTask[comment.Task], comment)
	}
	return byTask, err
}
