package proofs

import (
	"cmp"
	"context"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/model"
)

// VerifyInput says what to verify. By default it is HEAD, and in a workspace the work unit.
type VerifyInput struct {
	Rev  string `json:"rev,omitempty"`
	Base string `json:"base,omitempty"`
	// Rerun runs the gates instead of believing recorded runs, and writes nothing.
	Rerun bool `json:"rerun,omitempty"`
	Running
}

// Verify gives the verdict on a commit and the work units that it holds. It needs no identity.
func Verify(ctx context.Context, e *env.Env, in VerifyInput) (Report, error) {
	if in.Rerun {
		return in.rerun(ctx, e)
	}
	if in.Running != (Running{}) {
		return Report{}, model.ExitUsage.Errorf("usage", "verify runs nothing unless it is told to").WithFix("add --rerun")
	}
	state, err := e.State(ctx)
	if err != nil {
		return Report{}, err
	}
	c, err := in.gather(ctx, e, state)
	if err != nil {
		return Report{}, err
	}
	return NewReport(c, nil).titled(ctx, state), nil
}

// titled leaves a task that cannot be read with only its id, since the verdict does not rest on a title.
func (r Report) titled(ctx context.Context, state *gitstore.Snapshot) Report {
	r.Titles = map[model.ID]model.Text{}
	for _, work := range r.Work {
		if ticket, err := state.Ticket(ctx, work.Task); err == nil {
			r.Titles[work.Task] = ticket.Task.Title
		}
	}
	return r
}

func (in VerifyInput) rerun(ctx context.Context, e *env.Env) (Report, error) {
	state, err := e.Store.Peek(ctx, e.Offline)
	if err != nil {
		return Report{}, err
	}
	if err := prepareRerun(ctx, e, state); err != nil {
		return Report{}, err
	}
	c, err := in.gather(ctx, e, state)
	if err != nil {
		return Report{}, err
	}
	for _, trial := range c.Trials {
		// Only a check that cannot run here is left with what was recorded.
		if trial.Tree != "" && trial.Facts.Key != "" && (!trial.Facts.Unaccepted || in.AcceptChecks) {
			trial.Facts.Runs, trial.Facts.Rerun, trial.Facts.Unknown = nil, true, nil
		}
	}
	failures, err := Run(ctx, e, c, Options{Rerun: true, Running: in.Running})
	if err != nil {
		return Report{}, err
	}
	return NewReport(c, failures).titled(ctx, state), nil
}

// prepareRerun keeps what a checkout lacks from passing for a change that holds no task.
func prepareRerun(ctx context.Context, e *env.Env, state *gitstore.Snapshot) error {
	remote := e.Store.Remote()
	switch {
	case state.Commit != "":
	case remote != nil && e.Offline:
		return model.ExitFailed.Errorf("state_not_fetched", "the state has not been fetched from %s, so the tasks in the change are not known", remote.Name).
			WithFix("leave out --offline")
	case remote != nil:
		e.Warnf("%s has no %s, so no task or approval is known; if the state is kept on a branch: git config %s BRANCH", remote.Name, remote.Ref, gitstore.ConfigStateBranch)
	}
	if !e.Repo.Shallow {
		return nil
	}
	// A merge base can be in reach while one side of a merge is cut off.
	return judge.Deepen(ctx, e)
}

// against takes what CI systems give for a branch's previous tip. They give zeros for
// a new branch, and the push that brought a project its policy had none to answer to.
func (in VerifyInput) against(ctx context.Context, e *env.Env) (*judge.Against, error) {
	if model.OID(in.Base).Valid() && strings.Trim(in.Base, "0") == "" {
		return nil, nil
	}
	against, err := judge.AgainstRev(ctx, e, in.Base)
	if err != nil || against == nil || !in.Rerun {
		return against, err
	}
	if dir, err := e.PolicyDirAt(ctx, against.Commit); dir != "" || err != nil {
		return against, err
	}
	base, err := e.Base(ctx)
	if err != nil {
		return nil, err
	}
	commit, err := judge.Commit(ctx, e, cmp.Or(in.Rev, "HEAD"))
	if err != nil {
		return nil, err
	}
	if landed, err := e.Store.Holds(ctx, base.Commit, commit); !landed {
		return against, err
	}
	e.Notef("%s has no %s/, and %s holds the change, so its gates alone judge it", in.Base, model.PolicyDir, base.Name)
	return nil, nil
}

func (in VerifyInput) gather(ctx context.Context, e *env.Env, state *gitstore.Snapshot) (*judge.Case, error) {
	against, err := in.against(ctx, e)
	if err != nil {
		return nil, err
	}
	if in.Rev == "" {
		if work, err := judge.CurrentWork(ctx, e, state); err != nil {
			return nil, err
		} else if work != nil {
			return judge.WorkUnit(ctx, e, state, work, against)
		}
		in.Rev = "HEAD"
	}
	commit, err := judge.Commit(ctx, e, in.Rev)
	if err != nil {
		return nil, err
	}
	return judge.Gather(ctx, e, state, judge.Subject{Moment: model.AtCompletion, Commit: commit, Against: against})
}
