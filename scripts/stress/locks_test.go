//go:build linux

package stress_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"git-decapod/gitstore"
	"git-decapod/internal/gittest"
)

// stopWhileLocked runs a command in the first clone, and kills it and all its
// descendants while git holds the lock on a ref of at. It returns that lock.
func (w *world) stopWhileLocked(at *gittest.Repo, ref string, args ...string) string {
	gitDir := at.Git("rev-parse", "--absolute-git-dir")
	hook, reached := filepath.Join(gitDir, "hooks", "reference-transaction"), filepath.Join(gitDir, "reached")
	// Written by another process: one of ours that forks meanwhile would hold it open, and it could not be run.
	at.Git("-c", `alias.write=!f() { mkdir -p "${1%/*}" && printf '#!/bin/sh\n%s\n' "$2" >"$1" && chmod +x "$1"; }; f`, "write", hook,
		`if [ "$1" = prepared ] && grep -q ' `+ref+`$'; then : >'`+reached+`'; exec sleep 60; fi`)
	p := w.start(w.first, args...)
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if _, err := os.Stat(reached); err == nil {
			break
		}
	}
	kill(p, true, func(int) bool { return false })
	w.quiesce()
	check(w.t, os.Remove(hook))
	lock := filepath.Join(gitDir, ref+".lock")
	if _, err := os.Stat(lock); err != nil {
		w.t.Fatalf("%v, after %s", err, p)
	}
	return lock
}

func TestLockOfAStoppedWriterIsCleared(t *testing.T) {
	share(t)
	for ref, args := range map[string][]string{
		gitstore.StateRef:                      {"todo", "add", "Mine"},
		gitstore.TrackingRoot + "origin/state": {"sync"},
		"refs/remotes/origin/main":             {"init"},
	} {
		t.Run(ref, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			other := w.plainClone()
			other.Commit("Move the base")
			other.Git("push")
			w.must(other, "todo", "add", "Theirs")
			w.must(other, "sync")
			w.stopWhileLocked(w.first, ref, args...)
			w.must(w.first, args...)
			if locks, tasks := refLocks(filepath.Join(w.first.Dir, ".git")), w.holders(w.first); locks != nil || len(tasks) != 1 {
				t.Errorf("the locks %v are left, and the tasks are %v", locks, tasks)
			}
		})
	}
}

func TestLockOfTheRemotesOwnProcessIsNamed(t *testing.T) {
	share(t)
	w := newWorld(t)
	task := decode[answer](t, w.must(w.first, "todo", "add", "Wanted"))
	lock := w.stopWhileLocked(w.remote, gitstore.StateRef, "todo", "claim")
	p := w.command(w.first, "todo", "claim")
	if p.Run() == nil || !strings.Contains(p.String(), "remove refs/decapod/state.lock there") {
		t.Errorf("the lock and its remedy are not named: %s", p)
	}
	check(t, os.Remove(lock))
	if got := decode[answer](t, w.must(w.first, "todo", "claim")); got.ID != task.ID {
		t.Errorf("claimed %s, want %s", got.ID, task.ID)
	}
	fsck(w.remote)
}
