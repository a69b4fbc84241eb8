package flow

import (
	"context"
	"fmt"
	"slices"

	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/internal/proofs"
	"git-decapod/internal/tasks"
	"git-decapod/internal/workspace"
	"git-decapod/model"
	"git-decapod/workspaces"
)

// FinishInput names the task to finish.
type FinishInput struct {
	tasks.Ref
	Land bool `json:"land,omitempty"` // and then land it
	proofs.Running
}

// Outcome is the verdict that finish or land acted on, and where that left the task.
type Outcome struct {
	proofs.Report
	Status    model.Status    `json:"status"` // the task's
	Branch    string          `json:"branch,omitempty"`
	PushedTo  string          `json:"pushed_to,omitempty"`
	Landed    *model.Landing  `json:"landed,omitempty"`
	Unblocked []tasks.Related `json:"unblocked"`
}

// conclude fills in where the task now stands.
func (o Outcome) conclude(ctx context.Context, e *env.Env, id model.ID) (Outcome, error) {
	closed, err := tasks.Conclude(ctx, e, id)
	o.Task, o.Status, o.Landed, o.Unblocked = id, closed.Status, closed.Landed, closed.Unblocked
	return o, err
}

// Finish proves what is missing, pushes the branch, and marks the task done.
// With a finding open it still pushes, for review, and the task stays claimed.
func Finish(ctx context.Context, e *env.Env, in FinishInput) (outcome Outcome, err error) {
	defer witnessReport(ctx, e, model.OpFinish, &outcome.Report)
	work, c, err := tasks.Examine(ctx, e, in.Ref)
	if work != nil && work.Task.Landed != nil {
		return alreadyLanded(ctx, e, work, false)
	}
	if err != nil {
		return Outcome{}, err
	}
	id, outcome := work.Task.ID, Outcome{Report: proofs.NewReport(c, nil), Branch: work.Unit.Branch}
	if len(work.Dirty) > 0 || c.Facts.Work.Empty {
		return outcome.conclude(ctx, e, id)
	}
	failures, err := proofs.Run(ctx, e, c, proofs.Options{Running: in.Running})
	if err != nil {
		return outcome, err
	}
	outcome.Report = proofs.NewReport(c, failures)
	if outcome.PushedTo, err = pushForReview(ctx, e, work, c); err != nil {
		return outcome, err
	}
	if !outcome.Verified {
		if err := tasks.Submit(ctx, e, work, c); err != nil {
			return outcome, err
		}
		e.Send(ctx)
		return outcome.conclude(ctx, e, id)
	}
	if err := tasks.Complete(ctx, e, work, c); err != nil {
		return outcome, err
	}
	if !in.Land {
		return outcome.conclude(ctx, e, id)
	}
	landed, err := Land(ctx, e, LandInput{ID: string(id), Running: in.Running})
	if err != nil {
		return landed, fmt.Errorf("task %s is done, but its landing stopped: %w", id.Short(), err)
	}
	landed.PushedTo = outcome.PushedTo
	for i, gate := range landed.Gates {
		// A run that this very command made was not recorded earlier.
		if slices.ContainsFunc(outcome.Gates, func(first model.GateVerdict) bool { return first.Run == gate.Run && !first.Cached }) {
			landed.Gates[i].Cached = false
		}
	}
	return landed, nil
}

// pushForReview pushes the commit that was judged, and returns where it went. A
// branch whose pull request has been merged, and perhaps deleted, is not brought back.
func pushForReview(ctx context.Context, e *env.Env, work *judge.Work, c *judge.Case) (string, error) {
	branch, commit := work.Unit.Branch, c.Facts.Commit
	remote := e.PushRemote(ctx, branch)
	local, err := e.Store.Resolve(ctx, "refs/heads/"+branch)
	if err != nil || remote == "" || local == "" || e.Offline || !c.VerdictAt(model.AtPush).Allowed {
		return "", err
	}
	if landed, err := baseHolds(ctx, e, work.Unit, commit); landed || err != nil {
		return "", err
	}
	if err := workspace.PushBranch(ctx, e, remote, branch, commit); err != nil {
		return "", err
	}
	return remote, nil
}

func baseHolds(ctx context.Context, e *env.Env, unit model.Unit, commit model.OID) (bool, error) {
	base, err := e.Base(ctx)
	if err != nil || base.Commit == "" {
		return false, err
	}
	holder, err := judge.Landing(ctx, e, base.Commit, unit, commit)
	return holder != "", err
}

// alreadyLanded answers for a task that the base holds. With enough set, that alone is success.
func alreadyLanded(ctx context.Context, e *env.Env, work *judge.Work, enough bool) (Outcome, error) {
	if err := checkNothingLeft(ctx, e, work); err != nil {
		return Outcome{}, err
	}
	state, err := e.State(ctx)
	if err != nil {
		return Outcome{}, err
	}
	c, err := judge.Recorded(ctx, state, work)
	if err != nil {
		return Outcome{}, err
	}
	e.Notef("task %s has already landed", work.Task.ID.Short())
	e.Send(ctx)
	outcome := Outcome{Report: proofs.NewReport(c, nil), Branch: work.Unit.Branch}
	if outcome.WayOut = ""; enough {
		outcome.Findings = []model.Finding{}
		outcome.Allowed, outcome.Fix = true, ""
	}
	return outcome.conclude(ctx, e, work.Task.ID)
}

// checkNothingLeft keeps "it has landed" from being said of work that came afterwards.
func checkNothingLeft(ctx context.Context, e *env.Env, work *judge.Work) error {
	here, id := e.Workspace, work.Task.ID.Short()
	if here == nil || here.Task != work.Task.ID {
		return nil
	}
	left, err := workspaces.Dirty(ctx, e.Repo.Runner)
	if err != nil {
		return err
	}
	head, err := e.Store.Resolve(ctx, "HEAD")
	if err != nil {
		return err
	}
	if head != work.Task.Closed.Commit {
		if landed, err := baseHolds(ctx, e, work.Unit, head); err != nil {
			return err
		} else if !landed {
			left = append(left, "commit "+head.Short())
		}
	}
	if len(left) == 0 {
		return nil
	}
	return model.ExitConflict.Errorf("work_after_landing", "task %s has landed, but without what this workspace holds: %s", id, model.Abridge(left)).
		WithFix("git decapod todo reopen %[1]s && git decapod start %[1]s", id)
}
