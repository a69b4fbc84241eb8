package gitstore

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"git-decapod/internal/git"
	"git-decapod/model"
)

// Local writers queue on these. Whoever needs both takes remoteLock first, so
// a slow network never holds up a local write.
const (
	writeLock  = "write.lock"  // held to move the state and notes refs
	remoteLock = "remote.lock" // held to talk to the remote
)

// abandonedAfter is how long git's lock on a ref must have stood before it is
// taken for a dead writer's. A live one holds it for a millisecond.
const abandonedAfter = time.Second

// locked runs work under one of our locks, which die with their holder.
func (s *Store) locked(ctx context.Context, name string, work func() error) error {
	path, err := s.LocalFile(name)
	if err != nil {
		return s.explainAccess(err)
	}
	// The holder leaves the file marked while it works. Opening it to do so also shows that we may write here.
	mark, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return s.explainAccess(err)
	}
	defer mark.Close()
	lock := flock.New(path)
	done := s.options.Progress.Begin("waiting for another git decapod")
	err = acquire(ctx, lock)
	if done(); err != nil {
		return fmt.Errorf("lock %s: %w", path, err)
	}
	defer lock.Close()
	if left, err := mark.Stat(); err == nil && left.Size() > 0 {
		s.clearAbandoned(name, left.ModTime())
	}
	if err := mark.Truncate(1); err != nil {
		return fmt.Errorf("mark %s: %w", path, err)
	}
	defer func() { _ = mark.Truncate(0) }()
	return s.explainAccess(work())
}

func acquire(ctx context.Context, lock *flock.Flock) error {
	if held, err := lock.TryLock(); held || err != nil {
		return err
	}
	// Blocking in the kernel keeps the queue moving, where polling would leave gaps.
	held := make(chan error)
	go func() {
		err := lock.Lock()
		select {
		case held <- err:
		case <-ctx.Done():
			_ = lock.Close()
		}
	}()
	select {
	case err := <-held:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// refsUnder returns the refs of ours that are moved under one of our locks.
func (s *Store) refsUnder(name string) []string {
	switch {
	case name == writeLock:
		return []string{StateRef, NotesRef}
	case name == remoteLock && s.remote != nil:
		return []string{s.remote.tracking, s.remote.notesTracking()}
	}
	return nil
}

// refLocks returns the files by which git locks the refs that we move under one of our locks.
func (s *Store) refLocks(name string) []string {
	locks := []string{filepath.Join(s.repo.CommonDir, "reftable", "tables.list.lock")}
	for _, ref := range s.refsUnder(name) {
		locks = append(locks, filepath.Join(s.repo.CommonDir, filepath.FromSlash(ref)+".lock"))
	}
	if name == remoteLock && s.remote != nil {
		// Branches come along with the state.
		_ = filepath.WalkDir(filepath.Join(s.repo.CommonDir, "refs", "remotes", s.remote.Name), func(path string, _ fs.DirEntry, _ error) error {
			if filepath.Ext(path) == ".lock" {
				locks = append(locks, path)
			}
			return nil
		})
	}
	return locks
}

// clearAbandoned removes the ref locks that the last holder of our lock, who
// died at work, took after it began.
func (s *Store) clearAbandoned(name string, began time.Time) {
	for _, path := range s.refLocks(name) {
		first, err := os.Stat(path)
		if err != nil || first.ModTime().Before(began) {
			continue
		}
		time.Sleep(min(abandonedAfter, abandonedAfter-time.Since(first.ModTime())))
		if again, err := os.Stat(path); err == nil && os.SameFile(first, again) && first.ModTime().Equal(again.ModTime()) {
			_ = os.Remove(path)
		}
	}
}

func (s *Store) explainAccess(err error) error {
	if !git.ReadOnly(err) || model.HasCode(err, "read_only") {
		return err
	}
	return model.ErrReadOnly(s.repo.CommonDir, err)
}
