package env

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"git-decapod/gitstore"
	"git-decapod/internal/git"
	"git-decapod/model"
)

// ConfigAdopted is set once a clone has been set up, so that hooks which the
// user then takes out stay out.
const ConfigAdopted = "decapod.adopted"

// CodeNotInitialized is the code of the error in a repository that does not use git decapod.
const CodeNotInitialized = "not_initialized"

// ErrNotInitialized is that error.
func ErrNotInitialized() error {
	return model.ExitUsage.Errorf(CodeNotInitialized, "this repository does not use git decapod yet").WithFix("git decapod init")
}

// State returns the current state. In a fresh clone it fetches it first.
func (e *Env) State(ctx context.Context) (*gitstore.Snapshot, error) {
	state, err := e.Store.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	if state.Commit != "" {
		// Another process may have fetched the state since this one read the configuration.
		if !e.Repo.Config.Bool(ConfigAdopted) && !e.placed && e.Store.Remote() != nil {
			_, _ = e.followPolicy(ctx)
		}
		return state, nil
	}
	if err := e.Join(ctx); err != nil {
		return nil, err
	}
	if remote := e.Store.Remote(); remote != nil {
		if e.Offline {
			return nil, model.ExitFailed.Errorf("state_not_fetched", "the state has not been fetched from %s, so nothing is known of it", remote.Name).
				WithFix("git decapod sync; or start a state here that will merge with it later: git decapod init --offline")
		}
		if state, err = e.Store.Snapshot(ctx); err != nil {
			return nil, err
		}
	}
	if state.Commit == "" && !e.Governed(ctx) {
		return nil, ErrNotInitialized()
	}
	if state.Commit != "" && e.Store.Remote() != nil {
		e.WarnOf("plain git fetch will not bring the state", e.Configure(ctx))
	}
	return state, nil
}

// WarnOfUnreadable names the first few records of some kinds that a list has had to leave out.
func (e *Env) WarnOfUnreadable(ctx context.Context, state *gitstore.Snapshot, kinds ...model.RecordKind) error {
	problems, err := state.Problems(ctx, kinds...)
	for _, problem := range problems[:min(len(problems), 5)] {
		e.WarnOf("skipped", problem.Err())
	}
	return err
}

// Governed reports whether the working tree or the base has a policy.
func (e *Env) Governed(ctx context.Context) bool {
	if _, err := os.Stat(filepath.Join(e.Repo.WorkTree, model.PolicyDir)); err == nil && e.Repo.WorkTree != "" {
		return true
	}
	base, err := e.Base(ctx)
	return err == nil && base.Governed
}

// Configure records the base in the clone's git config, and makes plain `git fetch` bring the state.
func (e *Env) Configure(ctx context.Context) error {
	return e.Exclusively(ctx, "config", func() error {
		if e.Repo.Config.Get(ConfigBase) == "" {
			if err := e.Repo.SetConfig(ctx, ConfigBase, e.BaseBranch(ctx)); err != nil {
				return err
			}
		}
		return e.Store.Track(ctx)
	})
}

// Fetch brings the state and the base from their remotes, unless the operation is offline.
func (e *Env) Fetch(ctx context.Context) error {
	if e.Offline {
		return nil
	}
	var branches []gitstore.Branch
	if base := e.remoteBase(ctx); base.Remote != "" {
		branches = append(branches, base)
	}
	defer e.ForgetBase()
	if len(branches) > 0 && e.Store.Remote() != nil && e.checkPlace(ctx) != nil {
		// The base may have changed its mind.
		if err := e.Store.FetchBranch(ctx, branches[0]); err != nil {
			return err
		}
		e.ForgetBase()
	}
	return e.Store.Fetch(ctx, branches...)
}

// Refresh is Fetch before a decision that can also be made with --offline.
func (e *Env) Refresh(ctx context.Context) error { return suggestOffline(e.Fetch(ctx)) }

// Write runs a transaction in this clone, as whoever is acting.
func (e *Env) Write(ctx context.Context, op string, decide gitstore.Decide) error {
	actor, err := e.PrepareWrite(ctx)
	if err != nil {
		return err
	}
	if err := e.Store.Update(ctx, gitstore.Op{Name: op, By: actor}, decide); err != nil {
		return err
	}
	e.KeepClaim(ctx)
	return nil
}

// Publish is Write for what the remote has to decide: who holds a task.
func (e *Env) Publish(ctx context.Context, op string, decide gitstore.Decide) error {
	actor, err := e.PrepareWrite(ctx)
	if err != nil {
		return err
	}
	if e.Offline {
		return e.Store.Update(ctx, gitstore.Op{Name: op, By: actor}, decide)
	}
	if err := e.CheckShared(); err != nil {
		return err
	}
	if err := e.checkPlace(ctx); err != nil {
		return suggestOffline(err)
	}
	return suggestOffline(e.Store.Publish(ctx, gitstore.Op{Name: op, By: actor}, decide))
}

func suggestOffline(err error) error {
	known, _ := errors.AsType[*model.Error](err)
	if known != nil && (known.Code == gitstore.CodeUnreachable || known.Code == gitstore.CodeRefused || known.Code == codeUnknownBase) {
		return known.WithFix("add --offline to go on provisionally until the next sync; or %s", known.Fix)
	}
	return err
}

// PrepareWrite checks all that a write needs, and returns who is writing.
func (e *Env) PrepareWrite(ctx context.Context) (model.Actor, error) {
	identity, err := e.SignIn(ctx)
	if err != nil {
		return model.Actor{}, err
	}
	state, err := e.State(ctx)
	if err != nil {
		return model.Actor{}, err
	}
	if state.Commit == "" {
		e.WarnOfNewState(ctx)
	}
	if !e.Repo.Config.Bool(ConfigAdopted) && e.OnFirstWrite != nil {
		if err := state.CheckWritable(ctx); err != nil {
			return model.Actor{}, err
		}
		setUp := e.OnFirstWrite
		e.OnFirstWrite = nil
		if err := setUp(ctx, e); !git.ReadOnly(err) {
			e.WarnOf("this clone is not fully set up", err)
		}
	}
	return identity.Actor, nil
}

// Send publishes what the remote lacks. A failure is only a warning: the next push or sync carries it.
func (e *Env) Send(ctx context.Context) {
	if !e.Offline {
		e.WarnOf("the state was not sent", e.Store.Send(ctx))
	}
}

// KeepClaim renews the lease on a workspace's task, as work in it does.
func (e *Env) KeepClaim(ctx context.Context) {
	if e.Workspace == nil || e.Workspace.Agent.Person {
		return
	}
	identity, err := e.SignIn(ctx)
	if err != nil || !identity.Is(e.Workspace.Agent) {
		return
	}
	state, err := e.Store.Snapshot(ctx)
	if err != nil {
		return
	}
	if claim, _ := state.Claim(ctx, e.Workspace.Task); !claim.HeldBy(identity.Actor) || !claim.RenewalDue(e.Now()) {
		return
	}
	e.WarnOf("the lease was not renewed", e.Publish(ctx, "todo.renew", func(tx *gitstore.Tx) error {
		_, err := tx.Apply(ctx, e.Workspace.Task, model.Authority{Actor: identity.Actor, Now: e.Now()}, model.Renewed{})
		return err
	}))
}
