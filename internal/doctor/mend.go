package doctor

import (
	"cmp"
	"context"
	"path"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/model"
)

const (
	opMend       = "doctor.mend"
	mendedBefore = "it had been mended meanwhile"
)

// mendRecord brings back a record's last readable version, or else takes it out.
func mendRecord(ctx context.Context, e *env.Env, at string) (did string, err error) {
	write := e.Write
	if model.KindOf(at) == model.KindClaim {
		// Who holds a task is the remote's to decide.
		write = e.Publish
	}
	err = write(ctx, opMend, func(tx *gitstore.Tx) error {
		data, err := tx.Raw(ctx, at)
		if _, bad := model.Decode(at, data); err == nil && (data == nil || bad == nil) {
			did = mendedBefore
			return nil
		}
		last, err := tx.LastReadable(ctx, at)
		if err != nil {
			return err
		}
		tx.Describe("", model.Text(at))
		tx.PutRaw(at, nil)
		did = "took it out; it stays in the history, at " + tx.Commit.Short()
		claim, _ := last.Record.(*model.Claim)
		switch key := gitstore.RunKeyAt(at); {
		case claim != nil:
			if task, _ := tx.Task(ctx, claim.Task); last.Ended || task == nil || task.Closed != nil {
				return nil
			}
			did = "gave the claim back to " + claim.Holder.ID
			return restoreClaim(e, tx, *claim)
		case last.Record != nil:
			did = "brought back its version at " + last.Commit.Short()
			tx.PutRaw(at, last.Data)
		case key != "":
			did = "put a failed run in its place, since it may have been one; git decapod prove runs the gate again"
			return tx.Put(failedRun(ctx, tx.Snapshot, key, at))
		}
		return nil
	})
	return did, err
}

// restoreClaim starts the lease again. What could not be read may have been a
// renewal, and its holder could make no other meanwhile.
func restoreClaim(e *env.Env, tx *gitstore.Tx, claim model.Claim) error {
	renewed, err := model.Transition(model.Ticket{Claim: &claim}, model.Authority{Actor: claim.Holder, Now: e.Now()}, model.Renewed{})
	if err != nil {
		return err
	}
	return tx.Put(renewed.Claim)
}

// failedRun stands in for an unreadable run. It keeps the id, so that a run
// which replaced that one replaces this. It names no actor and reads no clock,
// so that two clones write the same one.
func failedRun(ctx context.Context, state *gitstore.Snapshot, key model.Key, at string) *model.Run {
	run := &model.Run{ID: model.ID(strings.TrimSuffix(path.Base(at), path.Ext(at))), Key: key, Status: model.RunFailed, Cause: model.CauseUnreadable, ExitCode: -1}
	if !run.ID.Valid() || run.Path() != at {
		run.ID = model.DerivedID("run", at)
	}
	if others, _ := state.Runs(ctx, key); len(others) > 0 {
		run.Gate, run.Tree, run.At = others[0].Gate, others[0].Tree, others[0].At
	}
	run.Gate, run.Tree = cmp.Or(run.Gate, "unknown"), cmp.Or(run.Tree, model.EmptyTree)
	return run
}

// mendMissing brings a task back from the history, or else takes out the records that belong to it.
func mendMissing(ctx context.Context, e *env.Env, id model.ID, belonging []string) (did string, err error) {
	at := model.KindTask.PathOf(id)
	err = e.Write(ctx, opMend, func(tx *gitstore.Tx) error {
		if data, err := tx.Raw(ctx, at); data != nil || err != nil {
			did = mendedBefore
			return err
		}
		last, err := tx.LastReadable(ctx, at)
		if err != nil {
			return err
		}
		if tx.Describe(id, model.Text(at)); last.Record != nil {
			did = "brought the task back from " + last.Commit.Short()
			tx.PutRaw(at, last.Data)
			return nil
		}
		did = "took them out; they stay in the history, at " + tx.Commit.Short()
		for _, orphan := range belonging {
			tx.PutRaw(orphan, nil)
		}
		return nil
	})
	return did, err
}
