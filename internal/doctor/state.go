package doctor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/text"
	"git-decapod/model"
)

// Locks checks for git's lock files that keep the state from being written or fetched.
func Locks(ctx context.Context, e *env.Env) (found []Problem) {
	for _, lock := range e.Store.StuckLocks(ctx) {
		switch {
		case lock.Stale:
			found = append(found, Found("stale_lock", "%s was left by a process that has died", lock.Path).
				Mended(func(ctx context.Context) (string, error) { return "removed it", e.Store.ClearLock(ctx, lock) }))
		case len(lock.Holders) > 0:
			found = append(found, Found("lock_held", "%s may be held by git, which is running here as process %s", lock.Path, strings.Trim(fmt.Sprint(lock.Holders), "[]")).
				Manual("wait for that to finish, or end it, then run: %s", model.RepairCommand))
		default:
			found = append(found, Found("lock_held", "%s is recent, and whether its holder lives cannot be seen", lock.Path).
				Manual("wait a minute, then run: %s", model.RepairCommand))
		}
	}
	return found
}

// State checks our refs with all their objects, and that they hold a state which this version reads.
func State(ctx context.Context, e *env.Env) []Problem {
	if damages := e.Store.Damages(ctx); len(damages) > 0 {
		causes := make([]string, len(damages))
		for i, damage := range damages {
			causes[i] = damage.Ref + " cannot be read: " + damage.Cause
		}
		return []Problem{Found("damaged_state", "%s", strings.Join(causes, "; ")).Mended(func(ctx context.Context) (string, error) {
			recovery, err := e.Store.Recover(ctx, e.Offline)
			return describeRecovery(e, recovery), err
		})}
	}
	state, err := e.Store.Stored(ctx)
	if err == nil {
		err = state.CheckFormat(ctx)
	}
	switch {
	case model.HasCode(err, gitstore.CodeNotAState):
		return []Problem{From(err)[0].Mended(func(ctx context.Context) (string, error) {
			return "made it a state again; what it held is in its reflog", e.Store.RestoreFormat(ctx)
		})}
	case err != nil:
		return From(err)
	}
	if found := checkPublished(ctx, e, state); found != nil || state.Commit != "" {
		return found
	}
	return checkAbsent(ctx, e)
}

func describeRecovery(e *env.Env, r gitstore.Recovery) string {
	did := "the state is at " + r.State.Short()
	if r.State == "" {
		did = "there is no state here now"
	}
	if r.Replayed > 0 {
		did += ", with " + text.Count(r.Replayed, "operation") + " written again"
	}
	if r.Lost > 0 {
		did += "; " + text.Count(r.Lost, "operation") + " could not be read in full (git decapod log shows what is there)"
	}
	if r.SetAside > 0 {
		did += "; " + text.Count(r.SetAside, "damaged object") + " moved to " + filepath.Join(e.Repo.CommonDir, gitstore.DamagedDir)
	}
	return did
}

// checkPublished looks at the remote's state as it was last fetched. Nothing here forces a push.
func checkPublished(ctx context.Context, e *env.Env, local *gitstore.Snapshot) []Problem {
	published, err := e.Store.Published(ctx)
	if err == nil {
		err = e.Store.At(published).CheckFormat(ctx)
	}
	if !model.HasCode(err, gitstore.CodeNotAState) {
		return From(err)
	}
	remote := e.Store.Remote()
	problem := Found(gitstore.CodeNotAState, "%s on %s, as last fetched, is not a decapod state: it has no valid %q file", remote.Ref, remote.Name, model.FormatPath)
	switch name := model.ShellWord(remote.Name); {
	case remote.Ref != gitstore.StateRef:
		problem = problem.Manual("name a branch that holds nothing else: git config %s BRANCH && git update-ref -d %s",
			gitstore.ConfigStateBranch, model.ShellWord(gitstore.TrackingRoot+remote.Name+"/branch"))
	case local.Commit == "":
		problem = problem.Manual("run git decapod doctor in a clone that has the state, then here: git fetch %s", name)
	default:
		// The lease spares anything newer, the second ref keeps what was there, and other clones publish their own history again.
		problem = problem.Manual("git push --no-verify --force-with-lease=%[1]s:%[2]s %[3]s %[2]s:refs/decapod-replaced/%[2]s %[1]s", remote.Ref, published, name)
	}
	return []Problem{problem}
}

func checkAbsent(ctx context.Context, e *env.Env) []Problem {
	_, base := e.KnownBase(ctx)
	if _, err := os.Stat(filepath.Join(e.Repo.WorkTree, model.PolicyDir)); err != nil && base == "" {
		return From(env.ErrNotInitialized())
	}
	return []Problem{Found("no_state", "this clone has no state yet").Mended(func(ctx context.Context) (string, error) {
		state, err := e.State(ctx)
		if err == nil && state.Commit == "" {
			err = model.ExitNotFound.Errorf("no_state", "there is none to fetch").WithFix("git decapod init")
		}
		return "fetched it", err
	})}
}

// Writing checks that git would move the state ref.
func Writing(ctx context.Context, e *env.Env) []Problem {
	if err := e.Store.TryWrite(ctx); err != nil {
		return []Problem{Found("ref_not_updated", "%s cannot be written: %v", gitstore.StateRef, err).
			Manual("mend what git names: it needs write access to %s, no other ref in the way, and the consent of any reference-transaction hook", e.Repo.CommonDir)}
	}
	return nil
}

// Code checks the objects of the code that a verdict reads. Those are not ours to repair.
func Code(ctx context.Context, e *env.Env) []Problem {
	if err := e.Store.CheckCode(ctx); err != nil {
		// While any ref has moved, git fetches only those that have, even with --refetch.
		return []Problem{Found("missing_object", "in the code's own branches, %v", err).
			Manual("move away the files that git fsck calls corrupt or empty, then fetch what is new and then everything: git fetch --refetch && git fetch --refetch")}
	}
	return nil
}

// Index checks the index against the records.
func Index(ctx context.Context, e *env.Env) []Problem {
	err := e.Store.CheckIndex(ctx)
	if err == nil {
		return nil
	}
	return []Problem{Found("bad_index", "the index is wrong: %v", err).Mended(func(ctx context.Context) (string, error) {
		state, err := e.Store.Stored(ctx)
		if err != nil {
			return "", err
		}
		return "rebuilt it", state.RebuildIndex(ctx)
	})}
}

// Notes checks the notes against the receipts.
func Notes(ctx context.Context, e *env.Env) []Problem {
	state, err := e.Store.Stored(ctx)
	if err != nil {
		return From(err)
	}
	if current, err := state.NotesCurrent(ctx); current || err != nil {
		return From(err)
	}
	return []Problem{Found("stale_notes", "%s is not a copy of the state's receipts", gitstore.NotesRef).
		Mended(func(ctx context.Context) (string, error) { return "copied them again", e.Store.RebuildNotes(ctx) })}
}
