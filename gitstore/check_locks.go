package gitstore

import (
	"context"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"
)

// unseenHolderLimit is how old a lock must be to count as stale where its holder could be hidden.
const unseenHolderLimit = time.Minute

// StuckLock is one of git's lock files that stands in the way of the state, and does not go.
type StuckLock struct {
	Path    string
	Stale   bool  // no live process holds it
	Holders []int // the processes that may

	seen fs.FileInfo
}

// StuckLocks watches the locks on our refs and on the configuration for as long as a live writer could need.
func (s *Store) StuckLocks(ctx context.Context) []StuckLock {
	locks := s.presentLocks()
	if len(locks) == 0 {
		return nil
	}
	before, _ := s.repo.Writers(ctx)
	time.Sleep(abandonedAfter)
	holders, sure := s.repo.Writers(ctx)
	holders = slices.DeleteFunc(holders, func(pid int) bool { return !slices.Contains(before, pid) })
	locks = slices.DeleteFunc(locks, func(lock StuckLock) bool { return !lock.stands() })
	for i := range locks {
		locks[i].Holders = holders
		locks[i].Stale = len(holders) == 0 && (sure || time.Since(locks[i].seen.ModTime()) > unseenHolderLimit)
	}
	return locks
}

// presentLocks includes those on remotes' branches, which are fetched along with the state.
func (s *Store) presentLocks() []StuckLock {
	var locks []StuckLock
	paths := []string{NotesRef + ".lock", "packed-refs.lock", "config.lock", "reftable/tables.list.lock"}
	for _, name := range slices.Concat(paths, s.looseRefs("refs/decapod/"), s.looseRefs(TrackingRoot), s.looseRefs("refs/remotes/")) {
		path := s.gitPath(name)
		if info, err := os.Stat(path); err == nil && strings.HasSuffix(name, ".lock") {
			locks = append(locks, StuckLock{Path: path, seen: info})
		}
	}
	return locks
}

// outlived reports whether a lock is older than a live writer lets one get.
func (l StuckLock) outlived() bool { return time.Since(l.seen.ModTime()) > abandonedAfter }

func (l StuckLock) stands() bool {
	now, err := os.Stat(l.Path)
	return err == nil && os.SameFile(l.seen, now) && l.seen.ModTime().Equal(now.ModTime())
}

// ClearLock removes a stale lock, unless another has taken its place.
func (s *Store) ClearLock(ctx context.Context, lock StuckLock) error {
	return s.locked(ctx, writeLock, func() error {
		if !lock.Stale || !lock.stands() {
			return nil
		}
		return os.Remove(lock.Path)
	})
}

// TryWrite has git lock the state ref and let go again, and returns git's own reason if it cannot.
func (s *Store) TryWrite(ctx context.Context) error {
	before, _ := s.rawRef(ctx, StateRef)
	err := s.repo.Git("-c", "core.filesRefLockTimeout=2000", "-c", "reftable.lockTimeout=2000", "update-ref", "--stdin").
		Stdin(strings.NewReader("start\nverify " + StateRef + " " + string(before) + "\nprepare\nabort\n")).Apart().Run(context.WithoutCancel(ctx))
	if after, _ := s.rawRef(ctx, StateRef); after != before {
		return nil // somebody has just written
	}
	return err
}
