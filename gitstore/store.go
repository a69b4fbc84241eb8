// Package gitstore keeps the shared state in git: the records under
// refs/decapod/state, transactions over them, their index, the notes that
// mirror the receipts, and sync with the remote.
package gitstore

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"git-decapod/internal/git"
	"git-decapod/internal/text"
	"git-decapod/model"
)

// The refs that the store owns.
const (
	StateRef = "refs/decapod/state"
	NotesRef = "refs/notes/decapod"
)

// Options are what a store takes from the process that it runs in.
type Options struct {
	Now  func() time.Time
	Warn func(message string)
	// Progress hears of whatever may be slow: the network, the index and the locks.
	Progress text.Progress
	// Interactive allows git to ask for credentials on the terminal.
	Interactive bool
}

// Store is the state of one clone.
type Store struct {
	*Objects
	options Options
	remote  *Remote
	index   Index
	changes Index
	peeking bool // nothing is to be left behind, not even a hint
	watched bool // see Watch
}

// Open returns the store of a repository, whether or not it has a state yet.
func Open(repo *git.Repo, options Options) (*Store, error) {
	if repo.ObjectFormat != "sha1" {
		return nil, model.ExitUsage.Errorf("unsupported_repository", "this repository names its objects by %s, and only SHA-1 is supported",
			strings.Replace(strings.ToUpper(repo.ObjectFormat), "SHA", "SHA-", 1)).
			WithFix("use a repository made with git init --object-format=sha1")
	}
	s := &Store{Objects: newObjects(repo), options: options}
	s.index, s.changes = Index{layout: recordsLayout(), store: s}, Index{layout: changesLayout(), store: s}
	var err error
	s.remote, err = configuredRemote(repo.Config)
	return s, err
}

// TakeOver spares a new store the work that an earlier one of the same repository
// has done, in reading objects and opening the index. That one is not used again.
func (s *Store) TakeOver(earlier *Store) {
	s.Objects = earlier.Objects
	s.index.takeOver(&earlier.index)
	s.changes.takeOver(&earlier.changes)
}

// Close releases the indexes.
func (s *Store) Close() {
	s.index.close()
	s.changes.close()
}

// Snapshot returns the current state, after merging what `git fetch` has
// brought. Where that cannot be done, it says so and returns the local state.
func (s *Store) Snapshot(ctx context.Context) (*Snapshot, error) {
	local, fetched, err := s.tips(ctx)
	if err != nil {
		return nil, err
	}
	if fetched != "" && !s.watched {
		switch err := s.locked(ctx, writeLock, func() (err error) { local, err = s.catchUp(ctx, local); return err }); {
		case err == nil:
		case local == "" && git.ReadOnly(err):
			local = fetched
		case local == "":
			return nil, err
		default:
			s.warnf("what was fetched from %s is not merged, so this may be out of date: %v", s.remote.Name, err)
		}
	}
	return s.At(local), nil
}

// At returns the state at one of its commits.
func (s *Store) At(commit model.OID) *Snapshot { return &Snapshot{store: s, Commit: commit} }

// tips returns the local state, and the fetched one if it has yet to be merged.
func (s *Store) tips(ctx context.Context) (local, fetched model.OID, err error) {
	if local, err = s.tip(ctx); err != nil || s.remote == nil {
		return local, "", err
	}
	fetched, err = s.Resolve(ctx, s.remote.tracking)
	if fetched == local {
		return local, "", err
	}
	if known := s.recallMerged(); known.local == local && known.fetched == fetched {
		fetched = ""
	}
	return local, fetched, err
}

// tip returns the local state's commit, or "" when there is no state. A ref
// that is there and cannot be read is not an empty state.
func (s *Store) tip(ctx context.Context) (model.OID, error) {
	tip, err := s.Resolve(ctx, StateRef)
	if tip != "" {
		return tip, nil
	}
	if old := s.repo.CheckVersion(); old != nil {
		return "", old
	}
	if err == nil {
		var complaints strings.Builder
		named, _ := s.repo.Git("rev-parse", "--verify", "--quiet", StateRef).Stderr(&complaints).Text(ctx)
		if named == "" && complaints.Len() == 0 {
			return "", nil
		}
		// Another process may have made the ref between the two looks.
		if tip, err = s.Resolve(ctx, StateRef); tip != "" {
			return tip, nil
		}
	}
	return "", model.ExitFailed.Errorf("damaged_state", "%s cannot be read: %w", StateRef, errors.Join(errors.New("it or its commit is damaged"), err)).
		WithFix(model.RepairCommand)
}

// checkFormat refuses a state that this version could misread or spoil.
func (s *Store) checkFormat(ctx context.Context, tree model.OID, where string) error {
	data, err := s.ReadFile(ctx, tree, model.FormatPath, 32)
	if err != nil {
		return err
	}
	version, err := strconv.Atoi(strings.TrimSpace(string(data)))
	switch {
	case err != nil || version < 1:
		return model.ExitUsage.Errorf(CodeNotAState, "%s is not a decapod state: it has no valid %q file", where, model.FormatPath).
			WithFix(model.RepairCommand)
	case version > model.Format:
		return model.ExitUsage.Errorf("newer_format", "%s has format %d, and this version reads format %d", where, version, model.Format).
			WithFix("install a newer git-decapod")
	}
	return nil
}

const codeRefNotUpdated = "ref_not_updated"

// errLostRace says that a ref no longer had the value that a decision was based on.
var errLostRace = errors.New("another process moved the ref first")

// moveRef is a durable compare-and-swap. An empty old value means that the ref must not exist.
func (s *Store) moveRef(ctx context.Context, ref string, old, target model.OID, why string) error {
	// Once begun it is seen through, so that an interrupt never leaves the outcome in doubt.
	ctx = context.WithoutCancel(ctx)
	now := "@" + strconv.FormatInt(s.options.Now().Unix(), 10) + " +0000"
	err := s.repo.Git("-c", "core.fsync=reference", "-c", "core.filesRefLockTimeout=2000", "-c", "reftable.lockTimeout=2000",
		"update-ref", "--create-reflog", "--no-deref", "-m", why, ref, string(target), string(old)).
		Env("GIT_COMMITTER_NAME="+systemName, "GIT_COMMITTER_EMAIL="+systemEmail, "GIT_COMMITTER_DATE="+now).Apart().Run(ctx)
	if err == nil {
		return s.syncRefDir(ref)
	}
	if current, failed := s.Resolve(ctx, ref); current == target {
		// git failed only after the move, and deciding again would do the operation twice.
		return s.syncRefDir(ref)
	} else if failed == nil && current != old {
		return errLostRace
	}
	return model.ExitFailed.Errorf(codeRefNotUpdated, "cannot update %s: %w", ref, err).WithFix(model.RepairCommand)
}

// syncRefDir does what git leaves out: it syncs a ref's content, but not the rename that installs it.
func (s *Store) syncRefDir(ref string) error {
	dir := filepath.Dir(filepath.FromSlash(ref))
	if s.repo.Config.Get("extensions.refStorage") == "reftable" {
		dir = "reftable"
	}
	// `git pack-refs` may already have moved the ref and removed its directory.
	if err := syncDir(filepath.Join(s.repo.CommonDir, dir)); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

// advance moves the state ref, and then what follows from it. The write lock must be held.
func (s *Store) advance(ctx context.Context, d *draft, old, target model.OID, why string) error {
	if err := s.repo.CheckVersion(); err != nil {
		return err
	}
	if err := d.write(ctx, func() error { return s.moveRef(ctx, StateRef, old, target, why) }); err != nil {
		return err
	}
	if known := s.recallMerged(); old != "" && known.local == old {
		known.local = target
		s.rememberMerged(known)
	}
	if len(d.added) <= followAtMost {
		s.index.follow(ctx, target)
	}
	before, _ := s.At(old).lookup(ctx, string(model.KindReceipt))
	if after, _ := s.At(target).lookup(ctx, string(model.KindReceipt)); before != after {
		if _, err := s.refreshNotes(ctx, target); err != nil {
			s.warnf("the notes are out of date until the next sync: %v", err)
		}
	}
	s.housekeep()
	return nil
}

func (s *Store) warnf(format string, args ...any) { s.options.Warn(fmt.Sprintf(format, args...)) }
