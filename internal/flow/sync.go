package flow

import (
	"cmp"
	"context"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/model"
)

// Synced says what a sync did.
type Synced struct {
	Remote string `json:"remote,omitempty"` // empty when the state stays local
	gitstore.Exchange
	Conflicts int `json:"conflicts"` // that are open
}

// Sync leaves this clone and the remote with the same state.
func Sync(ctx context.Context, e *env.Env, _ struct{}) (synced Synced, err error) {
	if e.Offline {
		return synced, model.ExitUsage.Errorf("needs_remote", "a sync cannot be done offline").WithFix("git decapod sync")
	}
	before, err := e.Store.Snapshot(ctx)
	if err != nil {
		return synced, err
	}
	state, err := e.State(ctx)
	if err != nil || e.Store.Remote() == nil {
		return synced, cmp.Or(err, e.CheckShared())
	}
	synced.Remote = e.Store.Remote().Name
	if synced.Exchange, err = e.Store.Sync(ctx); err != nil {
		return synced, err
	}
	synced.Received = synced.Received || state.Commit != before.Commit
	sent, err := syncLandings(ctx, e)
	if synced.Sent = synced.Sent || sent; err != nil {
		return synced, err
	}
	if state, err = e.Store.Snapshot(ctx); err != nil {
		return synced, err
	}
	conflicts, err := openConflicts(ctx, state)
	synced.Conflicts = len(conflicts)
	return synced, err
}

// syncLandings looks for the done tasks in the base as it is now, those that
// have only just arrived included, and reports whether it had news to send.
func syncLandings(ctx context.Context, e *env.Env) (sent bool, err error) {
	state, err := e.Store.Snapshot(ctx)
	if err != nil {
		return false, err
	}
	if waiting, err := judge.Unlanded(ctx, state); len(waiting) == 0 || err != nil {
		return false, err
	}
	if err := e.Fetch(ctx); err != nil {
		return false, err
	}
	if state, err = judge.Current(ctx, e); err != nil {
		return false, err
	}
	if published, err := e.Store.Published(ctx); published == state.Commit || err != nil {
		return false, err
	}
	return true, e.Store.Send(ctx)
}

func openConflicts(ctx context.Context, state *gitstore.Snapshot) ([]model.Conflict, error) {
	return state.Find[model.Conflict](ctx, model.KindConflict, gitstore.Query{States: []string{model.ConflictOpen}})
}

// unpublished counts the operations that the remote lacks. With no record of what
// it has, as after an uninstall, that may be all of them or none, and the count is nil.
func unpublished(ctx context.Context, e *env.Env, state *gitstore.Snapshot) (*int, error) {
	if published, err := e.Store.Published(ctx); err != nil || published == "" && state.Commit != "" && e.Store.Remote() != nil {
		return nil, err
	}
	count, err := e.Store.Unpublished(ctx, state.Commit)
	return &count, err
}
