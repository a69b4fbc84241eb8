package tasks

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/internal/text"
	"git-decapod/model"
)

// maxEvidence bounds the objections that a wait keeps.
const maxEvidence = 20

func waitOn(kind model.WaitKind, reason model.Text, verdict model.Verdict) model.Wait {
	wait := model.Wait{For: kind, Reason: reason, Commit: verdict.Commit}
	objections := verdict.Objections()
	for _, objection := range objections[:min(len(objections), maxEvidence)] {
		wait.Evidence = append(wait.Evidence, model.Text(text.Line(objection)))
	}
	if kind == model.WaitApproval {
		wait.Reason = wait.Evidence[0]
	}
	return wait
}

// standing judges a task as it is now. The case is nil when it has no branch.
func standing(ctx context.Context, e *env.Env, ref Ref) (*judge.Work, *judge.Case, error) {
	if err := e.Refresh(ctx); err != nil {
		return nil, nil, err
	}
	state, work, err := LoadWork(ctx, e, ref)
	if err != nil {
		return nil, nil, err
	}
	if err := locate(ctx, e, state, work); err != nil {
		return nil, nil, err
	}
	c, err := judge.WorkUnit(ctx, e, state, work, nil)
	if known, refused := errors.AsType[*model.Error](err); refused && known.Exit == model.ExitRefused {
		// No branch, or one in the middle of a rebase, is just the state that a person may be needed in.
		return work, nil, nil
	}
	return work, c, err
}

// EscalateInput says why a task needs a person.
type EscalateInput struct {
	Ref
	Reason string `json:"reason"`
}

// Escalate hands a task to people, with what stands against it. The claim, the
// workspace and the branch stay, and the lease does not run.
func Escalate(ctx context.Context, e *env.Env, in EscalateInput) (Task, error) {
	if err := cmp.Or(model.Tidy(in.Reason).Require("reason"), e.CheckNamed(ctx, in.ID)); err != nil {
		return Task{}, err
	}
	if _, err := e.PrepareWrite(ctx); err != nil {
		return Task{}, err
	}
	work, c, err := standing(ctx, e, in.Ref)
	if err != nil {
		return Task{}, err
	}
	var verdict model.Verdict
	if c != nil {
		verdict = c.Verdict()
	}
	wait := waitOn(model.WaitEscalation, model.Tidy(in.Reason), verdict)
	// The comment outlives the claim, for whoever takes the task next.
	note := "Escalated: " + string(wait.Reason)
	for _, evidence := range wait.Evidence {
		note += "\n- " + string(evidence)
	}
	return transition{op: "escalate", id: string(work.Task.ID), event: just(model.Waited{Wait: wait}), note: note}.run(ctx, e)
}

// ApproveCommand is what a maintainer runs for a task that waits for approval.
func ApproveCommand(id model.ID) string {
	return "git decapod approve " + id.Short() + " --reason 'WHY'"
}

// ReplyCommand is what a person runs to reply to a waiting task and let its holder go on.
func ReplyCommand(id model.ID, placeholder string) string {
	return fmt.Sprintf("git decapod todo comment %s '%s' && git decapod todo renew %[1]s", id.Short(), placeholder)
}

// Waiting returns the tasks that cannot go on without a person.
func Waiting(ctx context.Context, e *env.Env, state *gitstore.Snapshot) ([]Task, error) {
	claims, err := state.Find[model.Claim](ctx, model.KindClaim, gitstore.Query{States: []string{model.StateWaiting}})
	waiting := []Task{}
	for _, claim := range claims {
		found, err := Find(ctx, e, state, gitstore.TaskQuery{ID: claim.Task, States: []string{model.StateUnfinished}})
		if err != nil {
			return nil, err
		}
		waiting = append(waiting, found...)
	}
	return waiting, err
}
