package judge

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/text"
	"git-decapod/model"
)

// landingsHint maps each unlanded commit to the last search for it.
const landingsHint = "landings"

// search is what a look for a landing had to go on. It is repeated once any of that changes.
type search struct {
	Base    model.OID
	Here    bool      // this clone has the commit
	Pushed  model.OID // the branch, as the remote was last seen to have it
	Shallow bool
}

// Current returns the state, after recording which done tasks the base has come to hold.
func Current(ctx context.Context, e *env.Env) (*gitstore.Snapshot, error) {
	state, err := e.State(ctx)
	if err != nil {
		return nil, err
	}
	waiting, err := Unlanded(ctx, state)
	if err != nil || len(waiting) == 0 {
		return state, err
	}
	if err := noteLandings(ctx, e, state, waiting); err != nil {
		e.WarnOf("cannot tell which done tasks have landed", err)
		return state, nil
	}
	return e.Store.Snapshot(ctx)
}

// Unlanded returns the done tasks whose change the base is not known to hold.
func Unlanded(ctx context.Context, state *gitstore.Snapshot) ([]model.Task, error) {
	return state.Find[model.Task](ctx, model.KindTask, gitstore.Query{States: []string{model.StateUnlanded}})
}

func noteLandings(ctx context.Context, e *env.Env, state *gitstore.Snapshot, waiting []model.Task) error {
	base, err := e.Base(ctx)
	if err != nil || base.Commit == "" {
		return err
	}
	searched, remaining := map[model.OID]search{}, map[model.OID]search{}
	_ = json.Unmarshal([]byte(e.Store.Recall(landingsHint)), &searched)
	landed, seeker := map[model.ID]model.Landed{}, newSeeker(e, base.Commit)
	for _, task := range waiting {
		commit := task.Closed.Commit
		work, err := LoadWork(ctx, state, task.ID)
		if model.HasCode(err, gitstore.CodeBadRecord) {
			continue
		} else if err != nil {
			return err
		}
		here, _ := e.Store.ResolveCommit(ctx, string(commit))
		pushed, err := PushedTip(ctx, e, work.Unit.Branch)
		if err != nil {
			return err
		}
		last, now := searched[commit], search{Base: base.Commit, Here: here != "", Pushed: pushed, Shallow: e.Repo.Shallow}
		if remaining[commit] = now; last == now {
			continue
		}
		var past model.OID
		if now.Base = last.Base; last == now {
			past = last.Base
		}
		holder, err := seeker.after(ctx, past).landing(ctx, work.Unit, commit)
		if err != nil {
			return err
		}
		if holder != "" {
			landed[task.ID] = model.Landed{Of: commit, Commit: holder}
			delete(remaining, commit)
		}
	}
	if len(landed) > 0 && e.Store.Watched() {
		e.Warnf("%s holds the change of %s that the state has as not landed (git decapod sync)", base.Name, text.Count(len(landed), "task"))
	} else if len(landed) > 0 {
		err = e.Store.Update(ctx, gitstore.Op{Name: "todo.landed"}, func(tx *gitstore.Tx) error {
			for _, id := range slices.Sorted(maps.Keys(landed)) {
				if _, err := tx.Apply(ctx, id, model.Authority{Now: e.Now()}, landed[id]); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if hint, _ := json.Marshal(remaining); !maps.Equal(searched, remaining) {
		e.Store.Remember(landingsHint, string(hint))
	}
	return err
}
