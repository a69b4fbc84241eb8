package tasks

import (
	"cmp"
	"context"
	"slices"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/model"
)

// Closed is a task that has just ended, with those that it no longer holds back.
type Closed struct {
	Task
	Unblocked []Related `json:"unblocked"`
}

// Conclude returns a task as it now stands, and what is ready because of it.
func Conclude(ctx context.Context, e *env.Env, id model.ID) (closed Closed, err error) {
	state, err := judge.Current(ctx, e)
	if err != nil {
		return closed, err
	}
	ticket, err := state.Ticket(ctx, id)
	if err != nil {
		return closed, err
	}
	if closed.Task, err = View(ctx, e, state, ticket); err != nil {
		return closed, err
	}
	closed.Unblocked, err = Unblocked(ctx, e, state, id)
	return closed, err
}

// DoneInput names the task to mark done.
type DoneInput struct {
	Ref
	Waive string `json:"-"` // a maintainer's reason to close it without proof
}

// Done marks a task done, if its work unit verifies by the runs already recorded.
func Done(ctx context.Context, e *env.Env, in DoneInput) (Closed, error) {
	if in.Waive != "" {
		return waive(ctx, e, in.Ref, model.Tidy(in.Waive))
	}
	work, c, err := Examine(ctx, e, in.Ref)
	if err != nil {
		return Closed{}, err
	}
	if err := Complete(ctx, e, work, c); err != nil {
		return Closed{}, err
	}
	return Conclude(ctx, e, work.Task.ID)
}

// Examine gathers the facts about a task that the actor wants to finish. It
// asks the remote first, so that one who has lost the task hears so at once.
func Examine(ctx context.Context, e *env.Env, ref Ref) (*judge.Work, *judge.Case, error) {
	if err := e.CheckNamed(ctx, ref.ID); err != nil {
		return nil, nil, err
	}
	if _, err := e.PrepareWrite(ctx); err != nil {
		return nil, nil, err
	}
	if err := e.Refresh(ctx); err != nil {
		return nil, nil, err
	}
	by, err := e.Authority(ctx)
	if err != nil {
		return nil, nil, err
	}
	state, work, err := LoadWork(ctx, e, ref)
	if err != nil {
		return nil, nil, err
	}
	if err := work.CheckFinisher(by); err != nil {
		return work, nil, err
	}
	c, err := Appraise(ctx, e, state, work)
	return work, c, err
}

// LoadWork returns the current state, and the work of the task that a user names.
func LoadWork(ctx context.Context, e *env.Env, ref Ref) (*gitstore.Snapshot, *judge.Work, error) {
	state, id, err := ref.resolve(ctx, e)
	if err != nil {
		return nil, nil, err
	}
	work, err := judge.LoadWork(ctx, state, id)
	return state, work, err
}

// locate finds the branch of a task that has no workspace here: the one that
// another clone pushed, or else the checked-out one, if it is no other task's.
func locate(ctx context.Context, e *env.Env, state *gitstore.Snapshot, work *judge.Work) error {
	tip, err := judge.Tip(ctx, e, work.Unit)
	if err == nil && tip == "" && work.Unit.Branch != "" {
		if err = judge.FetchBranch(ctx, e, work.Unit); err == nil {
			tip, err = judge.Tip(ctx, e, work.Unit)
		}
	}
	if err != nil || tip != "" || e.Workspace != nil {
		return err
	}
	branch, err := e.Repo.Branch(ctx)
	if err != nil || branch == "" {
		return err
	}
	if protected, err := e.Protected(ctx, branch); protected || err != nil {
		return err
	}
	if other, err := state.TaskOfBranch(ctx, branch); other != "" || err != nil {
		return err
	}
	base, err := e.Base(ctx)
	work.Unit.Branch, work.Unit.Began, work.Unbound = branch, base.Commit, true
	return err
}

// Complete marks a task done. The verdict is taken again from the very state
// that the transaction commits on.
func Complete(ctx context.Context, e *env.Env, work *judge.Work, c *judge.Case) error {
	if verdict := c.Verdict(); !verdict.Verified {
		return verdict.Refusal("task " + work.Task.ID.Short() + " is not verified")
	}
	submission, err := submit(ctx, e, c)
	if err != nil {
		return err
	}
	root, err := judge.SubmittedRoot(ctx, e, &submission)
	if err != nil {
		return err
	}
	_, err = transition{
		op: "todo.done", id: string(work.Task.ID),
		event: func(tx *gitstore.Tx, id model.ID) (model.Event, error) {
			now, err := tx.Ticket(ctx, id)
			if err == nil && !samePlan(now.Task, work.Task) {
				err = model.ExitConflict.Errorf("plan_changed", "the plan of task %s changed meanwhile", id.Short()).WithFix("git decapod finish %s", id.Short())
			}
			err = cmp.Or(err, c.Reread(ctx, tx.Snapshot))
			return model.Completed{Verdict: c.Verdict(), Commit: c.Facts.Commit}, err
		},
		also: func(tx *gitstore.Tx, ticket model.Ticket, by model.Authority) error {
			if err := putSubmission(tx, work.Unit, submission); err != nil {
				return err
			}
			return PutReceipt(ctx, tx, ticket.Task, c.Verdict(), root, by)
		},
	}.run(ctx, e)
	return err
}

// Submit records that a tree was handed in as complete, although it does not
// verify. When only an approval is missing, the lease stops until it comes.
func Submit(ctx context.Context, e *env.Env, work *judge.Work, c *judge.Case) error {
	if work.Task.Closed != nil {
		// What the task was done at stays its evidence.
		return refuseAgain(ctx, e, work, c)
	}
	submission, err := submit(ctx, e, c)
	if err != nil {
		return err
	}
	var event model.Event = refusal(c)
	if verdict := c.Verdict(); verdict.AwaitsApproval() {
		event = model.Waited{Wait: waitOn(model.WaitApproval, "", verdict)}
	}
	_, err = transition{
		op: "workunit.submit", id: string(work.Task.ID), event: just(event),
		also: func(tx *gitstore.Tx, _ model.Ticket, _ model.Authority) error {
			return putSubmission(tx, work.Unit, submission)
		},
	}.run(ctx, e)
	return err
}

func submit(ctx context.Context, e *env.Env, c *judge.Case) (model.Submission, error) {
	by, err := e.PrepareWrite(ctx)
	submission := model.Submission{Commit: c.Facts.Commit, Tree: c.Facts.Tree, From: c.From, Gates: c.Verdict().Evidence(), By: by, At: e.Now()}
	if err != nil || c.From == "" {
		submission.From = model.EmptyTree
		return submission, err
	}
	patches, err := e.Store.PatchIDs(ctx, []gitstore.Step{{From: c.From, To: c.Facts.Commit}})
	submission.Patch = patches[c.Facts.Commit]
	return submission, err
}

func putSubmission(tx *gitstore.Tx, unit model.Unit, submission model.Submission) error {
	if old := unit.Submitted; old == nil || old.Commit != submission.Commit || !slices.EqualFunc(old.Gates, submission.Gates, sameKey) {
		unit.Submitted = &submission
	}
	return tx.Put(&unit)
}

func sameKey(a, b model.Evidence) bool { return a.Key == b.Key }

// PutReceipt stages the receipt for a commit that has verified, unless it has one.
func PutReceipt(ctx context.Context, tx *gitstore.Tx, task model.Task, verdict model.Verdict, root *model.StateCommit, by model.Authority) error {
	receipt := &model.Receipt{
		Commit: verdict.Commit, Tree: verdict.Tree, Task: task.ID, Title: task.Title, Gates: verdict.Evidence(), By: by.Actor, At: by.Now,
		StateCommit: root,
	}
	if old, err := tx.Raw(ctx, receipt.Path()); old != nil || err != nil {
		return err
	}
	return tx.Put(receipt)
}

// ArchiveInput ends a task without doing it.
type ArchiveInput struct {
	Ref
	Reason string `json:"reason"`
}

// Archive ends a task without doing it.
func Archive(ctx context.Context, e *env.Env, in ArchiveInput) (Closed, error) {
	reason := model.Tidy(in.Reason)
	if err := reason.Require("reason"); err != nil {
		return Closed{}, err
	}
	task, err := transition{op: "todo.archive", id: in.ID, event: just(model.Archived{Reason: reason})}.run(ctx, e)
	if err != nil {
		return Closed{}, err
	}
	return Conclude(ctx, e, task.ID)
}

// Reopen makes a done or archived task open again.
func Reopen(ctx context.Context, e *env.Env, in ReleaseInput) (Task, error) {
	return transition{op: "todo.reopen", id: in.ID, note: in.Note, event: func(tx *gitstore.Tx, id model.ID) (model.Event, error) {
		work, err := judge.LoadWork(ctx, tx.Snapshot, id)
		if err != nil || work.Task.Landed == nil || work.Unit.Branch == "" {
			return model.Reopened{}, err
		}
		// What has landed was not enough, so it cannot be handed in again.
		work.Unit.Began, work.Unit.Submitted = work.Task.Landed.Commit, nil
		return model.Reopened{}, tx.Put(&work.Unit)
	}}.run(ctx, e)
}
