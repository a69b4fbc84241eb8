package tasks

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/model"
)

// maxLease keeps a slip of the finger from locking a task for good.
const maxLease = 30 * 24 * time.Hour

// ClaimInput names the task to claim. Without an id it is the next ready one that passes the filter.
type ClaimInput struct {
	Filter
	ID    string `json:"id,omitempty"`
	Lease string `json:"lease,omitempty"` // such as "30m"; the policy's by default
}

// Check refuses what is wrong whatever the state holds.
func (in ClaimInput) Check() error {
	_, err := parseLease(in.Lease)
	return cmp.Or(err, in.check())
}

// Claim takes a task.
func Claim(ctx context.Context, e *env.Env, in ClaimInput) (Task, error) {
	return ClaimOn(ctx, e, in, "", func(*gitstore.Tx, model.Task) error { return nil })
}

// ClaimOn is Claim for work that is stacked on another task's, and so need not wait for it.
// also is done in the same transaction.
func ClaimOn(ctx context.Context, e *env.Env, in ClaimInput, on model.ID, also func(*gitstore.Tx, model.Task) error) (task Task, err error) {
	if err := in.Check(); err != nil {
		return task, err
	}
	by, err := e.Authority(ctx)
	if err != nil {
		return task, err
	}
	lease, err := leaseOf(ctx, e, in.Lease)
	if err != nil {
		return task, err
	}
	if _, err := judge.Current(ctx, e); err != nil {
		return task, err
	}
	var sought model.ID // the task that an earlier attempt found free
	err = e.Publish(ctx, "todo.claim", func(tx *gitstore.Tx) error {
		wanted, err := in.choose(ctx, e, tx.Snapshot)
		if err != nil {
			return err
		}
		blockers, err := tx.Blockers(ctx, wanted)
		if err != nil {
			return err
		}
		by.Now = e.Now()
		blockers = slices.DeleteFunc(blockers, func(id model.ID) bool { return id == on })
		nonce := env.Nonce()
		ticket, err := tx.Apply(ctx, wanted.ID, by, model.Claimed{Nonce: nonce, Lease: lease, Blockers: blockers})
		if err != nil {
			return wayPast(ctx, tx.Snapshot, err, wanted.ID, blockers)
		}
		if ticket.Claim.Nonce == nonce {
			sought = wanted.ID
		} else if sought == wanted.ID && ticket.Claim.HandedBy.ID == "" {
			return model.ExitConflict.Errorf("already_claimed", "task %s was claimed by %s in another clone", sought.Short(), by.Actor).
				WithFix("git decapod todo ready; or, to carry on with it here, run the command again")
		}
		if err := also(tx, ticket.Task); err != nil {
			return err
		}
		task, err = View(ctx, e, tx.Snapshot, ticket)
		return err
	})
	if err == nil {
		e.WarnOf("its checks are not accepted here", e.ShowAndAccept(task.ID, task.Checks))
	}
	if err == nil && e.Offline && e.Store.Remote() != nil {
		e.Warnf("the claim is provisional until a sync, and is lost if another clone has published one")
	}
	return task, err
}

func (in ClaimInput) choose(ctx context.Context, e *env.Env, state *gitstore.Snapshot) (model.Task, error) {
	id, err := in.next(ctx, e, state)
	if err != nil {
		return model.Task{}, err
	}
	ticket, err := state.Ticket(ctx, id)
	return ticket.Task, err
}

func (in ClaimInput) next(ctx context.Context, e *env.Env, state *gitstore.Snapshot) (model.ID, error) {
	if in.ID != "" {
		return e.NamedTask(ctx, state, in.ID)
	}
	q := gitstore.ReadyTasks(1)
	if err := in.narrow(ctx, e, state, &q); err != nil {
		return "", err
	}
	ready, err := Find(ctx, e, state, q)
	if err != nil {
		return "", err
	}
	if len(ready) == 0 {
		return "", model.ExitNotFound.Errorf("nothing_ready", "no task is ready").WithFix("git decapod status")
	}
	return ready[0].ID, nil
}

func leaseOf(ctx context.Context, e *env.Env, given string) (time.Duration, error) {
	if given != "" {
		return parseLease(given)
	}
	policy, err := e.Policy(ctx)
	return policy.Lease, err
}

func parseLease(given string) (time.Duration, error) {
	lease, err := time.ParseDuration(given)
	if given != "" && (err != nil || lease <= 0 || lease > maxLease) {
		return 0, model.ExitUsage.Errorf("bad_lease", "%q is not the length of a lease", given).WithFix("give one such as 30m or 4h, up to %.0fh", maxLease.Hours())
	}
	return lease, nil
}

// RenewInput names a claim, and may give its lease another length.
type RenewInput struct {
	Ref
	Lease string `json:"lease,omitempty"`
}

// Renew starts a claim's lease again.
func Renew(ctx context.Context, e *env.Env, in RenewInput) (Task, error) {
	lease, err := parseLease(in.Lease)
	if err != nil {
		return Task{}, err
	}
	return transition{op: "todo.renew", id: in.ID, event: just(model.Renewed{Lease: lease})}.run(ctx, e)
}

// ReleaseInput gives a task back, with a note for whoever takes it next.
type ReleaseInput struct {
	Ref
	Note string `json:"note,omitempty"`
}

// Release gives a task back. Its workspace and branch stay.
func Release(ctx context.Context, e *env.Env, in ReleaseInput) (Task, error) {
	return transition{op: "todo.release", id: in.ID, event: just(model.Released{}), note: in.Note}.run(ctx, e)
}

// HandoffInput passes a task to an agent or a person.
type HandoffInput struct {
	ReleaseInput
	To string `json:"to"`
}

// Handoff passes a claim on, with no moment at which a third party could take it.
func Handoff(ctx context.Context, e *env.Env, in HandoffInput) (Task, error) {
	to, err := model.ParseActor(in.To)
	if err != nil {
		return Task{}, err
	}
	if err := checkNoted(ctx, e, in.ID, in.Note); err != nil {
		return Task{}, err
	}
	lease, err := leaseOf(ctx, e, "")
	if err != nil {
		return Task{}, err
	}
	event := model.HandedOff{To: to, Nonce: env.Nonce(), Lease: lease}
	return transition{op: "todo.handoff", id: in.ID, event: just(event), note: in.Note}.run(ctx, e)
}

// wayPast gives a claim that is blocked by finished work the commands that get past it.
func wayPast(ctx context.Context, state *gitstore.Snapshot, err error, id model.ID, blockers []model.ID) error {
	refusal, ok := errors.AsType[*model.Error](err)
	if !ok || refusal.Code != model.CodeBlocked {
		return err
	}
	first := blockers[0]
	if task, _ := state.Task(ctx, first); task == nil || task.Closed == nil {
		return err
	}
	if len(blockers) > 1 {
		return refusal.WithFix("git decapod land %s", first.Short())
	}
	return refusal.WithFix("git decapod land %[1]s; or build on it now: git decapod start %[2]s --on %[1]s", first.Short(), id.Short())
}
