package gitstore

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"git-decapod/internal/gittest"
	"git-decapod/internal/parallel"
	"git-decapod/model"
)

func TestTransactionIsAllOrNothing(t *testing.T) {
	t.Parallel()
	c := alone(t)
	task := newTask("kept")
	c.update(func(tx *Tx) error {
		check(t, tx.Put(task))
		return c.transition(task.ID, "bot", claimed())(tx)
	})
	before := c.now().Commit
	if !c.ticket(task.ID).Claim.HeldBy(model.Actor{ID: "bot"}) {
		t.Error("the claim on a task of the same transaction is missing")
	}
	wantCode(t, c.Update(t.Context(), testOp(), func(tx *Tx) error { return tx.Put(newTask("half"), newTask(" ")) }), "empty_text")
	forged := Op{Name: "test", By: model.Person("a@b>\nparent x")}
	wantCode(t, c.Update(t.Context(), forged, func(tx *Tx) error { return tx.Put(newTask("forged")) }), "bad_email")
	c.add(task)
	if after := c.now().Commit; after != before || c.git.Git("rev-list", "--walk-reflogs", StateRef) != string(before) {
		t.Errorf("the state moved from %s to %s, or has no reflog", before, after)
	}
}

func TestConcurrentWritersAllSurvive(t *testing.T) {
	t.Parallel()
	a, b, _ := pair(t, newTask("first"))
	const writers, fetched = 20, 3
	var group sync.WaitGroup
	for i := range writers {
		c := open(a.git)
		group.Go(func() {
			err := c.Update(t.Context(), testOp(), func(tx *Tx) error { return tx.Put(newTask(fmt.Sprint(i))) })
			if _, unread := c.At("").listed(t.Context(), TaskQuery{}); err != nil || unread != nil {
				t.Error(err, unread)
			}
		})
	}
	for range fetched {
		b.add(newTask("fetched"))
		b.sync()
		a.git.Git("fetch")
		// It may give up on a ref that moves under it, which is its own affair.
		_, _ = a.git.Try("gc", "--prune=now")
	}
	group.Wait()
	if got := a.titles(); len(got) != 1+writers+fetched {
		t.Errorf("tasks: %v", got)
	}
	fsck(a.git)
}

func TestLostRaceDecidesAgain(t *testing.T) {
	t.Parallel()
	c := alone(t)
	c.add(newTask("first"))
	first := c.now().Commit
	c.add(newTask("rival"))
	rival := c.now().Commit
	c.git.Git("update-ref", StateRef, string(first))
	var seen []model.OID
	c.update(func(tx *Tx) error {
		seen = append(seen, tx.Commit)
		c.git.Git("update-ref", StateRef, string(rival))
		return tx.Put(newTask("mine"))
	})
	same(t, "decided on", seen, first, rival)
	same(t, "tasks", c.titles(), "first", "mine", "rival")
}

func TestLargeTransactionIsOnePack(t *testing.T) {
	t.Parallel()
	c := alone(t)
	tasks := make([]*model.Task, 2*parallel.Batch+1)
	for i := range tasks {
		tasks[i] = newTask(fmt.Sprint(i))
	}
	c.add(tasks...)
	kept, _ := filepath.Glob(filepath.Join(c.repo.ObjectDir, "pack", "*.keep"))
	if counts := c.git.Git("count-objects", "-v"); !strings.HasPrefix(counts, "count: 0\n") || !strings.Contains(counts, "\npacks: 1\n") || kept != nil {
		t.Errorf("objects:\n%s\nstill kept: %v", counts, kept)
	}
	if got := len(c.titles()); got != len(tasks) {
		t.Errorf("%d tasks, want %d", got, len(tasks))
	}
	fsck(c.git)
}

func TestNewerFormatIsRefusedBeforeAnyWrite(t *testing.T) {
	t.Parallel()
	a, b, remote := pair(t, newTask("old"))
	a.titles()
	a.putRaw(model.FormatPath, fmt.Sprintln(model.Format+1))
	a.git.Git("push", "origin", StateRef)
	b.git.Git("fetch")
	for _, c := range []*clone{a, b} {
		look := func() string {
			return c.git.Git("count-objects") + c.git.Git("rev-parse", StateRef) + remote.Git("rev-parse", StateRef)
		}
		before := look()
		add := func(tx *Tx) error { return tx.Put(newTask("new")) }
		wantCode(t, c.Update(t.Context(), testOp(), add), "newer_format")
		wantCode(t, c.Publish(t.Context(), testOp(), add), "newer_format")
		if after := look(); after != before {
			t.Errorf("it wrote: %s, then %s", before, after)
		}
	}
	_, err := a.now().listed(t.Context(), TaskQuery{})
	wantCode(t, err, "newer_format")
	if same(t, "tasks", b.titles(), "old"); !b.warned("format") {
		t.Error("a read did not say that it is out of date")
	}
}

func TestSHA256IsRefused(t *testing.T) {
	t.Parallel()
	_, err := Open(gittest.Init(t, "--object-format=sha256").Open(), Options{})
	if wantCode(t, err, "unsupported_repository"); !strings.Contains(err.Error(), "SHA-256") {
		t.Errorf("it is not named: %v", err)
	}
}

func TestDamagedStateIsNotEmpty(t *testing.T) {
	t.Parallel()
	for _, content := range []string{"", "garbage\n", strings.Repeat("1", 40) + "\n"} {
		c := alone(t)
		c.add(newTask("one"))
		c.git.Write(".git/"+StateRef, content)
		_, err := open(c.git).Snapshot(t.Context())
		wantCode(t, err, "damaged_state")
	}
}

func TestOnlyADeadWritersLockIsCleared(t *testing.T) {
	t.Parallel()
	c := alone(t)
	c.add(newTask("one"))
	leave := func(name string, age time.Duration) string {
		c.git.Write(name, "x")
		path, at := filepath.Join(c.git.Dir, name), time.Now().Add(-age)
		check(t, os.Chtimes(path, at, at))
		return path
	}
	refLock := leave(".git/"+StateRef+".lock", time.Minute)
	check(t, c.locked(t.Context(), writeLock, func() error { return nil }))
	if _, err := os.Stat(refLock); errors.Is(err, os.ErrNotExist) {
		t.Fatal("somebody else's lock was removed")
	}
	leave(".git/decapod/"+writeLock, 2*time.Minute)
	c.add(newTask("two"))
	same(t, "tasks", c.titles(), "one", "two")
}

func TestSharedRepositoryKeepsItsModes(t *testing.T) {
	t.Parallel()
	c := open(gittest.Init(t, "--template=", "--shared=0660"))
	c.titles()
	c.add(newTask("one"))
	for _, dir := range []string{c.LocalDir(), c.repo.ObjectDir} {
		check(t, filepath.Walk(dir, func(path string, info os.FileInfo, err error) error {
			if err == nil && (info.Mode()>>3&7 != info.Mode()>>6&7 || info.Mode()&7 != 0) {
				t.Errorf("%s has mode %s", path, info.Mode())
			}
			return err
		}))
	}
}

func TestReadOnlyRepository(t *testing.T) {
	t.Parallel()
	if os.Geteuid() <= 0 {
		t.Skip("file modes do not bind this user")
	}
	a, b, remote := pair(t, newTask("one"))
	b.titles()
	a.add(newTask("two"))
	a.sync()
	b.git.Git("fetch")
	unused := cloneOf(remote)
	unused.git.Git("fetch")
	for c, want := range map[*clone][]string{a: {"one", "two"}, b: {"one"}, unused: {"one", "two"}} {
		chmod := func(mode os.FileMode) {
			check(t, filepath.WalkDir(c.repo.CommonDir, func(path string, _ os.DirEntry, _ error) error { return os.Chmod(path, mode) }))
		}
		chmod(0o500)
		t.Cleanup(func() { chmod(0o700) })
		reader := open(c.git)
		if same(t, "tasks", reader.titles(), want...); reader.warned("out of date") != (c == b) {
			t.Errorf("warnings: %q", reader.warnings)
		}
		wantCode(t, reader.Update(t.Context(), testOp(), func(tx *Tx) error { return tx.Put(newTask("new")) }), "read_only")
	}
}
