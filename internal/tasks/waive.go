package tasks

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/text"
	"git-decapod/model"
)

// waive closes a task on a maintainer's word. Any code that it has is excused
// the task's own checks and findings, and still has to pass the gates to land.
func waive(ctx context.Context, e *env.Env, ref Ref, reason model.Text) (Closed, error) {
	if err := cmp.Or(reason.Require("reason"), e.CheckNamed(ctx, ref.ID)); err != nil {
		return Closed{}, err
	}
	by, err := e.Maintainer(ctx, "waive a proof")
	if err != nil {
		return Closed{}, err
	}
	work, c, err := standing(ctx, e, ref)
	if err != nil {
		return Closed{}, err
	}
	id, event := work.Task.ID, model.Waived{Reason: reason}
	if _, err := model.Transition(work.Ticket, by, event); err != nil {
		return Closed{}, err
	}
	var change model.Change
	shown := fmt.Sprintf("Task %s, %q, will be done without proof, and show as waived.\n", id.Short(), work.Task.Title)
	if c != nil && !c.Facts.Work.Empty {
		event.Commit, change = c.Facts.Commit, c.Facts.Work.Change
		shown += fmt.Sprintf("Its code, at %s, changes %s.\n", event.Commit.Short(), text.Line(model.Abridge(change.Paths())))
		shown += text.Indent("  ", strings.Join(c.Verdict().Objections(), "\n"))
	}
	if err := e.ConfirmApproval(ctx, shown); err != nil {
		return Closed{}, err
	}
	var submission model.Submission
	if event.Commit != "" {
		if submission, err = submit(ctx, e, c); err != nil {
			return Closed{}, err
		}
	}
	var consents []model.Consent
	for _, key := range model.WaiverKeys(id, change, submission.Patch) {
		consents = append(consents, model.Consent{Key: key, What: "the task's proof is waived"})
	}
	approval, err := e.NewApproval(ctx, id, event.Commit, reason, consents)
	if err != nil {
		return Closed{}, err
	}
	_, err = transition{op: "todo.waive", id: string(id), by: &by, event: just(event), also: func(tx *gitstore.Tx, _ model.Ticket, _ model.Authority) error {
		if event.Commit == "" {
			return tx.Put(approval)
		}
		return cmp.Or(tx.Put(approval), putSubmission(tx, work.Unit, submission))
	}}.run(ctx, e)
	if err != nil {
		return Closed{}, err
	}
	return Conclude(ctx, e, id)
}
