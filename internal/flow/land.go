package flow

import (
	"context"
	"errors"
	"slices"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/internal/proofs"
	"git-decapod/internal/tasks"
	"git-decapod/model"
)

// maxLandings bounds how often the base may move while a merge is being proven.
const maxLandings = 20

// errBaseMoved says that the proven merge is no longer one of the base's tip.
var errBaseMoved = errors.New("the base moved")

// LandInput names the done task to land.
type LandInput struct {
	tasks.Ref
	proofs.Running
}

// Land merges a done task into the default branch, once the merged tree is proven.
func Land(ctx context.Context, e *env.Env, in LandInput) (outcome Outcome, err error) {
	if _, err := e.PrepareWrite(ctx); err != nil {
		return outcome, err
	}
	// Two landings in one clone would only undo each other's proofs, so they queue.
	err = e.Exclusively(ctx, "land", func() error {
		for range maxLandings {
			if outcome, err = in.attempt(ctx, e); !errors.Is(err, errBaseMoved) {
				return err
			}
			e.Notef("the base moved meanwhile; merging again")
		}
		return model.ExitConflict.Errorf("base_busy", "the base moved %d times while the merge was being proven", maxLandings).
			WithFix("run the command again")
	})
	return outcome, err
}

func (in LandInput) attempt(ctx context.Context, e *env.Env) (Outcome, error) {
	if err := e.Fetch(ctx); err != nil {
		return Outcome{}, err
	}
	state, work, err := tasks.LoadWork(ctx, e, in.Ref)
	if err != nil {
		return Outcome{}, err
	}
	if work.Task.State() == model.StateUnlanded {
		// A review may have added to the branch, or merged it in a form that only its commits reveal.
		e.WarnOf("the task's branch was not fetched", judge.FetchBranch(ctx, e, work.Unit))
		if state, work, err = tasks.LoadWork(ctx, e, in.Ref); err != nil {
			return Outcome{}, err
		}
	}
	if work.Task.Landed != nil {
		return alreadyLanded(ctx, e, work, true)
	}
	base, err := e.Base(ctx)
	if err != nil {
		return Outcome{}, err
	}
	if err := checkLandable(ctx, e, state, work, base); err != nil {
		return Outcome{}, err
	}
	merged, err := merge(ctx, e, state, work, base)
	if err != nil {
		return Outcome{}, err
	}
	// This is what the push to a protected branch will face: it finds the task in the merge by itself.
	c, err := judge.Gather(ctx, e, state, judge.Subject{Moment: model.AtCompletion, Commit: merged})
	if err != nil {
		return Outcome{}, err
	}
	var failures []proofs.Failure
	if !c.Facts.NeedsRunner || proofs.IsRunner(e, c.Facts.Policy) {
		if failures, err = proofs.Run(ctx, e, c, proofs.Options{Running: in.Running}); err != nil {
			return Outcome{}, err
		}
	}
	outcome := Outcome{Report: proofs.NewReport(c, failures), Branch: work.Unit.Branch}
	if !outcome.Verified {
		if slices.ContainsFunc(failures, func(f proofs.Failure) bool { return f.Required }) {
			outcome.Fix = catchUpCommand(ctx, e, work, base, "mend what fails")
		} else if c.Facts.NeedsRunner && merged != work.Task.Closed.Commit && !outcome.AwaitsApproval() {
			outcome.Fix = catchUpCommand(ctx, e, work, base, "wait for a runner to prove the pushed branch")
		} else if outcome.AwaitsApproval() && merged != work.Task.Closed.Commit && strings.Contains(outcome.Fix, merged.Short()) {
			// The merge exists in this clone alone, where a maintainer may not be.
			outcome.Fix = catchUpCommand(ctx, e, work, base, "settle any conflict")
		}
		e.Send(ctx)
		return outcome.conclude(ctx, e, work.Task.ID)
	}
	if slices.ContainsFunc(outcome.Gates, func(gate model.GateVerdict) bool { return gate.Required && !gate.Cached }) {
		if err := checkStillDone(ctx, e, work, base); err != nil {
			return outcome, err
		}
	}
	if err := advanceBase(ctx, e, base, merged); err != nil {
		return outcome, err
	}
	if err := recordLanding(context.WithoutCancel(ctx), e, work, outcome.Verdict); err != nil {
		return outcome, err
	}
	e.Send(ctx)
	return outcome.conclude(ctx, e, work.Task.ID)
}

// checkStillDone looks again after the gates, which may have taken long enough
// for the task to be reopened or for the base to move.
func checkStillDone(ctx context.Context, e *env.Env, work *judge.Work, proven env.Base) error {
	if err := e.Fetch(ctx); err != nil {
		return err
	}
	_, now, err := tasks.LoadWork(ctx, e, tasks.Ref{ID: string(work.Task.ID)})
	if err != nil {
		return err
	}
	if now.Task.Closed == nil || now.Task.Closed.Commit != work.Task.Closed.Commit {
		return model.ExitConflict.Errorf("task_changed", "task %s was reopened or finished anew while its merge was being proven", work.Task.ID.Short()).
			WithFix("git decapod todo show %s", work.Task.ID.Short())
	}
	base, err := e.Base(ctx)
	if err == nil && base.Commit != proven.Commit {
		return errBaseMoved
	}
	return err
}

func checkLandable(ctx context.Context, e *env.Env, state *gitstore.Snapshot, work *judge.Work, base env.Base) error {
	id := work.Task.ID.Short()
	switch {
	case work.Task.Closed == nil:
		return model.ExitRefused.Errorf("not_done", "task %s is not done", id).WithFix("%s", wayToFinish(ctx, e, work))
	case work.Task.State() != model.StateUnlanded:
		return model.ExitConflict.Errorf("nothing_to_land", "task %s ended without code", id).WithFix("git decapod todo show %s", id)
	case base.Remote != "" && e.Offline:
		return model.ExitUsage.Errorf("needs_remote", "landing pushes %s, so it cannot be done offline", base.Branch).WithFix("git decapod land %s", id)
	}
	blockers, err := landingBlockers(ctx, state, work)
	if err == nil && len(blockers) > 0 {
		err = model.ExitRefused.Errorf(model.CodeBlocked, "task %s lands after %s, which has not landed", id, blockers[0].Short()).
			WithFix("%s", wayToLand(ctx, state, blockers[0]))
	}
	if err != nil {
		return err
	}
	return checkCommit(ctx, e, work)
}

// wayToFinish returns the actor's next step with a task that is not done.
func wayToFinish(ctx context.Context, e *env.Env, work *judge.Work) string {
	id := work.Task.ID.Short()
	if by, err := e.Authority(ctx); err == nil && work.CheckHolder(by) == nil && work.Unit.Branch != "" {
		return "git decapod finish " + id + " --land"
	}
	return "git decapod todo show " + id
}

// landingBlockers returns the tasks that have to land first: its dependencies, and the one that it is stacked on.
func landingBlockers(ctx context.Context, state *gitstore.Snapshot, work *judge.Work) ([]model.ID, error) {
	waiting := work.Task
	if work.Unit.On != "" {
		waiting.DependsOn = append([]model.ID{work.Unit.On}, waiting.DependsOn...)
	}
	return state.Blockers(ctx, waiting)
}

// wayToLand returns the command for a task that holds another back. One that is not done may be somebody else's.
func wayToLand(ctx context.Context, state *gitstore.Snapshot, id model.ID) string {
	if task, _ := state.Task(ctx, id); task != nil && task.Closed != nil {
		return "git decapod land " + id.Short()
	}
	return "git decapod todo show " + id.Short()
}

// checkCommit makes sure that what the task was done at is here, and is still all of its work.
func checkCommit(ctx context.Context, e *env.Env, work *judge.Work) error {
	id, commit := work.Task.ID.Short(), work.Task.Closed.Commit
	if here, _ := e.Store.ResolveCommit(ctx, string(commit)); here == "" {
		return model.ExitNotFound.Errorf("no_work", "task %s was done at %s, which is neither here nor on its branch", id, commit.Short()).
			WithFix("where the work is, run: git decapod finish %s --land", id)
	}
	pushed, err := judge.PushedTip(ctx, e, work.Unit.Branch)
	if err != nil {
		return err
	}
	if grown, _ := e.Store.Holds(ctx, pushed, commit); grown && pushed != commit {
		return model.ExitRefused.Errorf("branch_moved", "%s has gained commits on the remote since task %s was done", work.Unit.Branch, id).
			WithFix("%s && git pull --no-rebase --no-edit %s %s && git decapod finish %s --land",
				goTo(ctx, e, work), model.ShellWord(e.PushRemote(ctx, work.Unit.Branch)), model.ShellWord(work.Unit.Branch), id)
	}
	tip, err := e.Store.Resolve(ctx, "refs/heads/"+work.Unit.Branch)
	if err != nil || tip == "" {
		return err
	}
	if covered, err := e.Store.Holds(ctx, commit, tip); covered || err != nil {
		return err
	}
	return model.ExitRefused.Errorf("branch_moved", "%s has changed since task %s was done", work.Unit.Branch, id).
		WithFix("%sgit decapod finish %s --land", forFinisher(ctx, e, work), id)
}

func recordLanding(ctx context.Context, e *env.Env, work *judge.Work, verdict model.Verdict) error {
	by, err := e.Authority(ctx)
	if err != nil {
		return err
	}
	// The base has moved by now, so nothing may keep the landing from being recorded.
	root, err := judge.SubmittedRoot(ctx, e, work.Unit.Submitted)
	e.WarnOf("the receipt gets no root", err)
	return e.Write(ctx, "land", func(tx *gitstore.Tx) error {
		if _, err := tx.Apply(ctx, work.Task.ID, by, model.Landed{Of: work.Task.Closed.Commit, Commit: verdict.Commit}); err != nil {
			return err
		}
		if work.Task.Closed.Basis != model.BasisProof {
			return nil
		}
		return tasks.PutReceipt(ctx, tx, work.Task, verdict, root, by)
	})
}
