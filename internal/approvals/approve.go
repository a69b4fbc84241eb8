// Package approvals lets a maintainer see a change's open findings and consent to them.
package approvals

import (
	"context"
	"slices"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/internal/text"
	"git-decapod/model"
)

// Input names what to approve: a task or a commit. By default it is the current task, or else HEAD.
type Input struct {
	Target string
	Base   string
	Reason string
	Staged bool // what the pre-commit hook refuses, instead
}

// Approved is the approval, and what the change still lacks.
type Approved struct {
	model.Approval
	Remaining []string `json:"remaining"`
	Next      string   `json:"next"`
}

// Approve shows a maintainer the findings that stand against a change, and records their consent to exactly those.
func Approve(ctx context.Context, e *env.Env, in Input) (Approved, error) {
	reason := model.Text(strings.TrimSpace(in.Reason))
	if err := reason.Require("reason"); err != nil {
		return Approved{}, err
	}
	by, err := e.Maintainer(ctx, "approve")
	if err != nil {
		return Approved{}, err
	}
	e.WarnOf("this may not be the newest work", e.Fetch(ctx))
	c, err := in.gather(ctx, e)
	if err != nil {
		return Approved{}, err
	}
	verdict := c.Verdict()
	open := Open(verdict)
	if len(open) == 0 {
		return Approved{}, nothingToApprove(verdict)
	}
	shown, err := present(ctx, e, verdict, open)
	if err != nil {
		return Approved{}, err
	}
	if err := e.ConfirmApproval(ctx, shown); err != nil {
		return Approved{}, err
	}
	approvals, err := sign(ctx, e, verdict, open, reason)
	if err != nil {
		return Approved{}, err
	}
	if err := e.Write(ctx, "approve", func(tx *gitstore.Tx) error { return record(ctx, tx, approvals, verdict, by) }); err != nil {
		return Approved{}, err
	}
	e.Send(ctx)
	for _, approval := range approvals {
		c.Facts.Approvals = append(c.Facts.Approvals, model.Signed[model.Approval]{Record: *approval, Signers: []string{by.Actor.ID}})
	}
	after := c.Verdict()
	approved := Approved{Approval: *approvals[0], Remaining: append([]string{}, after.Objections()...), Next: after.Fix}
	if after.Verified && after.Task != "" {
		approved.Next = "git decapod finish " + after.Task.Short()
	}
	return approved, nil
}

func (in Input) gather(ctx context.Context, e *env.Env) (*judge.Case, error) {
	state, err := judge.Current(ctx, e)
	if err != nil {
		return nil, err
	}
	if in.Staged {
		subject, err := judge.Staged(ctx, e)
		if err != nil {
			return nil, err
		}
		return judge.Gather(ctx, e, state, subject)
	}
	subject := judge.Subject{Moment: model.AtCompletion}
	if subject.Against, err = judge.AgainstRev(ctx, e, in.Base); err != nil {
		return nil, err
	}
	var id model.ID
	if in.Target == "" {
		id, err = e.CurrentTask(ctx, state)
		in.Target = "HEAD"
	} else if commit, _ := e.Store.ResolveCommit(ctx, in.Target); commit == "" {
		id, err = e.NamedTask(ctx, state, in.Target)
	}
	if err != nil {
		return nil, err
	}
	if id == "" {
		subject.Commit, err = judge.Commit(ctx, e, in.Target)
	} else if subject.Work, err = judge.LoadWork(ctx, state, id); err == nil {
		subject.Commit, err = committed(ctx, e, subject.Work)
	}
	if err != nil {
		return nil, err
	}
	return judge.Gather(ctx, e, state, subject)
}

// committed returns the tip of a task's branch. What is uncommitted cannot be approved, and does not get in the way.
func committed(ctx context.Context, e *env.Env, work *judge.Work) (model.OID, error) {
	e.WarnOf("its branch was not fetched", judge.FetchBranch(ctx, e, work.Unit))
	tip, err := judge.Tip(ctx, e, work.Unit)
	if id := work.Task.ID.Short(); tip == "" && err == nil {
		err = model.ExitNotFound.Errorf("no_work", "task %s has no branch here or on the remote", id).
			WithFix("have its holder run: git decapod finish %s", id)
	}
	return tip, err
}

func nothingToApprove(verdict model.Verdict) error {
	if len(verdict.Objections()) == 0 {
		return model.ExitNotFound.Errorf("nothing_to_approve", "%s needs no approval", verdict.Subject()).WithFix("git decapod status")
	}
	return model.ExitNotFound.Errorf("nothing_to_approve", "an approval cannot settle what stands against %s: %s",
		verdict.Subject(), strings.Join(verdict.Objections(), "; ")).WithFix("%s", verdict.Fix)
}

func sign(ctx context.Context, e *env.Env, verdict model.Verdict, open []model.Finding, reason model.Text) ([]*model.Approval, error) {
	var approvals []*model.Approval
	for findings := range slices.Chunk(open, model.MaxApproved) {
		consents := make([]model.Consent, len(findings))
		for i, finding := range findings {
			consents[i] = model.Consent{Key: finding.Key, What: model.Text(text.Cut(text.Line(finding.Message), 200))}
		}
		approval, err := e.NewApproval(ctx, verdict.Task, verdict.Commit, reason, consents)
		if err != nil {
			return nil, err
		}
		approvals = append(approvals, approval)
	}
	return approvals, nil
}

// record also starts the lease of each task that was waiting for this. An escalation
// is answered only by an approval of that very task, not by one of a commit that holds it.
func record(ctx context.Context, tx *gitstore.Tx, approvals []*model.Approval, verdict model.Verdict, by model.Authority) error {
	first := approvals[0]
	for _, approval := range approvals {
		if err := tx.Put(approval); err != nil {
			return err
		}
	}
	by.Now = first.At
	for _, work := range verdict.Work {
		claim, err := tx.Claim(ctx, work.Task)
		if err == nil && claim != nil && claim.Waiting != nil && (work.Task == first.Task || claim.Waiting.For == model.WaitApproval) {
			_, err = tx.Apply(ctx, work.Task, by, model.Renewed{})
		}
		if err != nil {
			return err
		}
	}
	tx.Describe(first.ID, first.Reason)
	return nil
}
