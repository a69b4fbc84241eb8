package flow

import (
	"context"
	"errors"
	"slices"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/internal/tasks"
	"git-decapod/internal/trace"
	"git-decapod/model"
)

// maxRetried is for how many closed tasks, the latest first, TaskPages works out the trials on other trees. Each takes git processes.
const maxRetried = 200

// TaskPage is one task with its evidence and its history.
type TaskPage struct {
	Task     *tasks.Task     `json:"task"`
	Comments []model.Comment `json:"comments,omitempty"`
	Proof    Proof           `json:"proof,omitzero"`
	History  []trace.Entry   `json:"history"`
	// Around has the task's own card and those of the tasks that it is tied to. TaskPages leaves that to BoardTasks.
	Around []Card `json:"around,omitempty"`
}

// Proof is the judge's word on a task. It is empty until the task has a branch.
type Proof struct {
	Unit    *tasks.WorkUnit `json:"unit,omitempty"`
	Unknown string          `json:"unknown,omitempty"` // why there is no Unit, or it has no trials on other trees
}

// ShowTaskPage gathers one task's page.
func ShowTaskPage(ctx context.Context, e *env.Env, ref tasks.Ref) (page TaskPage, err error) {
	detail, err := tasks.Show(ctx, e, ref)
	if err != nil {
		return page, err
	}
	state, err := e.State(ctx)
	if err != nil {
		return page, err
	}
	page = TaskPage{Task: &detail.Task, Comments: detail.Comments, Proof: proofOf(ctx, e, state, &detail.Task, true)}
	around := []gitstore.TaskQuery{{ID: detail.ID}}
	seen := map[model.ID]bool{detail.ID: true, "": true}
	for _, related := range slices.Concat(detail.Dependencies, detail.Dependents, detail.Children, []tasks.Related{{ID: detail.Parent}}) {
		if !seen[related.ID] {
			seen[related.ID], around = true, append(around, gitstore.TaskQuery{ID: related.ID})
		}
	}
	if page.Around, err = findCards(ctx, e, state, around...); err != nil {
		return page, err
	}
	page.History, err = trace.Log(ctx, e, trace.LogInput{ID: string(detail.ID)})
	return page, err
}

// TaskPages gathers every task's page.
func TaskPages(ctx context.Context, e *env.Env) ([]TaskPage, error) {
	state, all, err := cards(ctx, e)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(all, func(a, b Card) int { return b.At.Compare(a.At) })
	ids := make([]model.ID, len(all))
	for i, card := range all {
		ids[i] = card.ID
	}
	histories, err := trace.OfTasks(ctx, state, ids)
	if err != nil {
		return nil, err
	}
	comments, err := commentsByTask(ctx, state)
	if err != nil {
		return nil, err
	}
	pages, retried := make([]TaskPage, len(all)), 0
	for i, card := range all {
		proof := proofOf(ctx, e, state, card.task, retried < maxRetried)
		if card.task.Closed != nil && proof.Unit != nil {
			retried++
		}
		pages[i] = TaskPage{Task: card.task, Comments: comments[card.ID], Proof: proof, History: histories[card.ID]}
	}
	return pages, ctx.Err()
}

// proofOf asks the judge. The verdict on a closed task has only its gates, and retry adds the trials on other trees.
func proofOf(ctx context.Context, e *env.Env, state *gitstore.Snapshot, task *tasks.Task, retry bool) (p Proof) {
	stored, err := state.ForShowing().Unit(ctx, task.ID)
	if stored == nil {
		return Proof{Unknown: env.InWords(err)}
	}
	work := &judge.Work{Task: task.Task, Claim: task.Claim, Unit: *stored}
	if task.Closed == nil {
		if tip, err := judge.Tip(ctx, e, *stored); err != nil {
			return Proof{Unknown: env.InWords(err)}
		} else if tip == "" {
			return Proof{Unknown: "its branch, " + stored.Branch + ", is not in this clone (git fetch brings it once it is pushed)"}
		}
	}
	unit, err := tasks.UnitOf(ctx, e, state, work)
	if err != nil {
		return Proof{Unknown: env.InWords(err)}
	}
	if p.Unit = &unit; task.Closed == nil || !unit.Verified {
		return p
	}
	if !retry {
		p.Unknown = "this file has them only for the latest tasks (git decapod board)"
		return p
	}
	c, err := asSubmitted(ctx, e, state, work)
	if p.Unknown = env.InWords(err); err == nil {
		unit.Work = c.Verdict().Work
	}
	return p
}

// asSubmitted gathers the facts about a closed task's change as it was handed in.
func asSubmitted(ctx context.Context, e *env.Env, state *gitstore.Snapshot, work *judge.Work) (*judge.Case, error) {
	submitted := work.Unit.Submitted
	if here, err := e.Store.ResolveCommit(ctx, string(submitted.Commit)); err != nil {
		return nil, err
	} else if here == "" {
		return nil, errors.New("this clone does not have its commit, " + submitted.Commit.Short())
	}
	against := &judge.Against{Name: submitted.From.Short(), Commit: submitted.From}
	return judge.Gather(ctx, e, state, judge.Subject{Moment: model.AtCompletion, Commit: submitted.Commit, Against: against, Work: work})
}
