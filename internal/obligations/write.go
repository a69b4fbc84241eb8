package obligations

import (
	"context"
	"io"
	"slices"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/internal/text"
	"git-decapod/model"
)

// AddInput describes a new obligation. It can depend only on those that exist, so it closes no cycle.
type AddInput struct {
	Intent    string   `json:"intent"`
	Proofs    []string `json:"proofs,omitempty"`
	DependsOn []string `json:"depends_on,omitempty"`
}

// Add records an obligation.
func Add(ctx context.Context, e *env.Env, in AddInput) (model.ObligationState, error) {
	o := &model.Obligation{ID: e.NewID("obligation"), Intent: model.TidyLine(in.Intent), CreatedAt: e.Now()}
	state, err := e.State(ctx)
	if err != nil {
		return model.ObligationState{}, err
	}
	if o.Proofs, err = gatesNamed(ctx, e, state, in.Proofs); err != nil {
		return model.ObligationState{}, err
	}
	for _, name := range in.DependsOn {
		id, err := state.ResolveID(ctx, model.KindObligation, name)
		if err != nil {
			return model.ObligationState{}, err
		}
		if err := refuseWithdrawn(ctx, state, id); err != nil {
			return model.ObligationState{}, err
		}
		if !slices.Contains(o.DependsOn, id) {
			o.DependsOn = append(o.DependsOn, id)
		}
	}
	if err := o.Validate(); err != nil {
		return model.ObligationState{}, err
	}
	return write(ctx, e, "obligation.add", o.ID, func(_ *gitstore.Tx, by model.Actor) (*model.Obligation, error) {
		o.CreatedBy = by
		return o, nil
	})
}

// refuseWithdrawn stops a dependency that can never be met. One that cannot be read is left for the status to report.
func refuseWithdrawn(ctx context.Context, state *gitstore.Snapshot, id model.ID) error {
	if o, _ := state.Get[model.Obligation](ctx, model.KindObligation.PathOf(id)); o == nil || o.Withdrawn == nil {
		return nil
	}
	return model.ExitConflict.Errorf("withdrawn", "obligation %s was withdrawn, so what depends on it can never be met", id.Short()).
		WithFix("leave it out of --depends-on")
}

// gatesNamed keeps a slip of the hand from making an obligation that can never be met.
func gatesNamed(ctx context.Context, e *env.Env, state *gitstore.Snapshot, wanted []string) ([]string, error) {
	h, err := health(ctx, e, state)
	if err != nil {
		return nil, err
	}
	var known, found []string
	for _, gate := range h.Gates {
		known = append(known, gate.Name)
	}
	for _, name := range wanted {
		i := slices.IndexFunc(known, func(gate string) bool { return strings.EqualFold(gate, name) })
		if i < 0 {
			fix := "add it to " + model.ProofsFile + " and land that first"
			if len(known) > 0 {
				fix = model.OneOf(name, known...) + "; or " + fix
			}
			return nil, model.ExitNotFound.Errorf("unknown_gate", "%s has no gate %q", h.Base, name).WithFix("%s", fix)
		}
		if !slices.Contains(found, known[i]) {
			found = append(found, known[i])
		}
	}
	return found, nil
}

// BindInput names an obligation and the change that answers it.
type BindInput struct {
	Ref
	judge.Span
}

// Bind records a change's state commit on an obligation, in place of any that it had.
func Bind(ctx context.Context, e *env.Env, in BindInput) (model.ObligationState, error) {
	state, err := e.State(ctx)
	if err != nil {
		return model.ObligationState{}, err
	}
	id, err := state.ResolveID(ctx, model.KindObligation, in.ID)
	if err != nil {
		return model.ObligationState{}, err
	}
	binding, err := in.binding(ctx, e)
	if err != nil {
		return model.ObligationState{}, err
	}
	return write(ctx, e, "obligation.bind", id, func(tx *gitstore.Tx, by model.Actor) (*model.Obligation, error) {
		o, err := stored(ctx, tx, id)
		if err == nil && (o.Bound == nil || o.Bound.StateCommit != binding.StateCommit) {
			binding.By, o.Bound = by, binding
		}
		return o, err
	})
}

func (in BindInput) binding(ctx context.Context, e *env.Env) (*model.Binding, error) {
	scope, err := in.StateCommit(ctx, e, io.Discard)
	if err != nil {
		return nil, err
	}
	if len(scope.Leaves) == 0 {
		return nil, model.ExitUsage.Errorf("empty_change", "%s changes nothing that %s lacks", in.Head, in.Base).
			WithFix("give as --base the commit that the change started from, such as %s", model.ShellWord(in.Head+"~1"))
	}
	b := &model.Binding{StateCommit: scope.StateCommit, At: e.Now()}
	if b.Tree, err = e.Store.TreeOf(ctx, b.Head); err != nil || b.Base == model.EmptyTree {
		return b, err
	}
	patches, err := e.Store.PatchIDs(ctx, []gitstore.Step{{From: b.Base, To: b.Head}})
	b.Patch = patches[b.Head]
	return b, err
}

// WithdrawInput names an obligation that is no longer asked for.
type WithdrawInput struct {
	Ref
	Reason string
}

// Withdraw takes an obligation out of those that a release waits on, which is for a maintainer to say.
func Withdraw(ctx context.Context, e *env.Env, in WithdrawInput) (model.ObligationState, error) {
	reason := model.Tidy(in.Reason)
	if err := reason.Require("reason"); err != nil {
		return model.ObligationState{}, err
	}
	if _, err := e.Maintainer(ctx, "withdraw an obligation"); err != nil {
		return model.ObligationState{}, err
	}
	shown, err := Show(ctx, e, in.Ref)
	if err != nil {
		return shown, err
	}
	if err := e.Confirm(ctx, "Releases will no longer wait for this, and what depends on it can never be met:\n  "+text.Line(string(shown.Intent))+"\n"); err != nil {
		return shown, err
	}
	return write(ctx, e, "obligation.withdraw", shown.ID, func(tx *gitstore.Tx, by model.Actor) (*model.Obligation, error) {
		o, err := stored(ctx, tx, shown.ID)
		if err == nil && o.Withdrawn == nil {
			o.Withdrawn = &model.Remark{Reason: reason, By: by, At: e.Now()}
		}
		return o, err
	})
}

func stored(ctx context.Context, tx *gitstore.Tx, id model.ID) (*model.Obligation, error) {
	o, err := tx.Get[model.Obligation](ctx, model.KindObligation.PathOf(id))
	if o == nil && err == nil {
		err = model.ExitNotFound.Errorf(gitstore.CodeNotFound, "obligation %s is gone", id.Short()).WithFix("git decapod log")
	}
	return o, err
}

// write stores the obligation that decide returns, and resolves it.
func write(ctx context.Context, e *env.Env, op string, id model.ID, decide func(*gitstore.Tx, model.Actor) (*model.Obligation, error)) (model.ObligationState, error) {
	by, err := e.PrepareWrite(ctx)
	if err != nil {
		return model.ObligationState{}, err
	}
	var o *model.Obligation
	err = e.Write(ctx, op, func(tx *gitstore.Tx) (err error) {
		if o, err = decide(tx, by); err != nil {
			return err
		}
		tx.Describe(id, o.Intent)
		return tx.Put(o)
	})
	if err != nil {
		return model.ObligationState{}, err
	}
	resolved, err := Show(ctx, e, Ref{ID: string(id)})
	if err != nil {
		// The write stands, and a failure would have it made again.
		e.WarnOf("it is recorded, but its status cannot be told", err)
		return model.ObligationState{Obligation: o, Status: model.ObligationOpen}, nil
	}
	return resolved, nil
}
