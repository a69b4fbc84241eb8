package gitstore

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"git-decapod/internal/gittest"
	"git-decapod/model"
)

func hook(repo *gittest.Repo, name, script string) (remove func()) {
	path := filepath.Join(repo.Git("rev-parse", "--absolute-git-dir"), "hooks", name)
	check(repo.T, os.MkdirAll(filepath.Dir(path), 0o750))
	// Written by another process: one of ours that forks meanwhile would hold it open, and it could not be run.
	repo.Git("-c", `alias.write=!f() { printf '#!/bin/sh\n%s\n' "$2" >"$1" && chmod +x "$1"; }; f`, "write", path, script)
	return func() { check(repo.T, os.Remove(path)) }
}

func TestSyncSaysWhatMoved(t *testing.T) {
	t.Parallel()
	a, b, remote := pair(t)
	same(t, "no state anywhere", []Exchange{a.sync()}, Exchange{})
	a.add(newTask("one"))
	if count, err := a.Unpublished(t.Context(), a.now().Commit); count != 1 || err != nil {
		t.Errorf("unpublished: %d, %v", count, err)
	}
	same(t, "exchanges", []Exchange{a.sync(), b.sync(), b.sync()}, Exchange{Sent: true}, Exchange{Received: true}, Exchange{})
	a.add(newTask("two"))
	b.add(newTask("three"))
	check(t, a.Send(t.Context()))
	same(t, "crossing", []Exchange{b.sync(), a.sync()}, Exchange{Received: true, Sent: true}, Exchange{Received: true})
	same(t, "tasks", a.titles(), "one", "three", "two")
	same(t, "warnings", append(a.warnings, b.warnings...))
	fsck(remote)
}

func TestPlainFetchIsMergedByTheNextRead(t *testing.T) {
	t.Parallel()
	a, b, _ := pair(t, newTask("shared"))
	a.add(newTask("theirs"))
	a.sync()
	b.add(newTask("unpushed"))
	b.git.Git("fetch", "--prune")
	same(t, "tasks", b.titles(), "shared", "theirs", "unpushed")
	if merged := b.now().Commit; open(b.git).now().Commit != merged {
		t.Error("a second read merged again")
	}
}

func TestPublishHasOneWinner(t *testing.T) {
	t.Parallel()
	task := newTask("wanted")
	a, b, remote := pair(t, task)
	clones := []*clone{a, b, cloneOf(remote), cloneOf(remote)}
	errs, nonces := make([]error, len(clones)), make([]string, len(clones))
	var group sync.WaitGroup
	for i, c := range clones {
		group.Go(func() {
			event := claimed()
			nonces[i] = event.Nonce
			errs[i] = c.Publish(t.Context(), testOp(), func(tx *Tx) error {
				if claim, err := tx.Claim(t.Context(), task.ID); claim != nil || err != nil {
					return model.ExitConflict.Errorf("taken", "taken (%v)", err)
				}
				return c.transition(task.ID, "bot", event)(tx)
			})
		})
	}
	group.Wait()
	var winners []string
	for i, err := range errs {
		if err == nil {
			winners = append(winners, nonces[i])
		} else {
			wantCode(t, err, "taken")
		}
	}
	for _, c := range clones {
		c.sync()
		same(t, "winners", winners, c.ticket(task.ID).Claim.Nonce)
	}
	if count := remote.Git("rev-list", "--count", StateRef); count != "2" {
		t.Errorf("the remote has %s commits, want the task and one claim", count)
	}
}

func TestRefusedClaimIsNeverPublished(t *testing.T) {
	t.Parallel()
	task := newTask("wanted")
	a, b, remote := pair(t, task)
	a.add(newTask("local"))
	allow := hook(remote, "pre-receive", "exit 1")
	wantCode(t, a.claim(task.ID, "bot"), CodeRefused)
	allow()

	check(t, os.Rename(remote.Dir, remote.Dir+".away"))
	err := a.claim(task.ID, "bot")
	check(t, os.Rename(remote.Dir+".away", remote.Dir))
	wantCode(t, err, CodeUnreachable)

	a.sync()
	b.sync()
	same(t, "tasks", b.titles(), "local", "wanted")
	if history := remote.Git("log", "--format=%s", StateRef, "--", "claims"); history != "" {
		t.Errorf("a claim reached the remote: %s", history)
	}
}

func TestPublishDecidesOnTheRemotesState(t *testing.T) {
	t.Parallel()
	task := newTask("wanted")
	a, b, _ := pair(t, task)
	check(t, a.claim(task.ID, "first"))
	wantCode(t, b.claim(task.ID, "second"), "already_claimed")
	check(t, a.Publish(t.Context(), testOp(), a.transition(task.ID, "first", model.Released{})))
	check(t, b.claim(task.ID, "second"))
}

func TestPushThatLostItsAnswerCountsOnce(t *testing.T) {
	t.Parallel()
	a, _, remote := pair(t, newTask("shared"))
	// The remote's end of the connection goes away just after it moves the ref.
	hook(remote, "reference-transaction", `[ "$1" != committed ] || kill -9 $PPID`)
	check(t, a.Publish(t.Context(), testOp(), func(tx *Tx) error { return tx.Put(newTask("once")) }))
	same(t, "tasks", a.titles(), "once", "shared")
}

func TestRewoundRemoteIsNoticedAndRepublished(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string][]string{"rewound": {"update-ref", StateRef, StateRef + "^"}, "deleted": {"update-ref", "-d", StateRef}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a, _, remote := pair(t, newTask("one"))
			a.add(newTask("two"))
			a.sync()
			for _, fetchFirst := range []bool{false, true} {
				remote.Git(damage...)
				if a.warnings = nil; fetchFirst {
					a.git.Git("fetch", "--prune")
					same(t, "tasks", a.titles(), "one", "two")
				}
				a.sync()
				if remote.Git("rev-parse", StateRef) != string(a.now().Commit) || !a.warned("rewound") {
					t.Errorf("fetch first %t: not republished, or not noticed: %q", fetchFirst, a.warnings)
				}
			}
		})
	}
}

func TestLocalStateThatWasSetBackCatchesUp(t *testing.T) {
	t.Parallel()
	a, _, _ := pair(t, newTask("one"))
	a.add(newTask("two"))
	a.sync()
	a.git.Git("update-ref", StateRef, StateRef+"^")
	a.add(newTask("three"))
	a.sync()
	same(t, "tasks", a.titles(), "one", "three", "two")
}

func TestStateOnABranch(t *testing.T) {
	t.Parallel()
	a, b, remote := pair(t)
	hook(remote, "update", `case $1 in refs/heads/*) ;; *) exit 1 ;; esac`)
	a.put(newTask("one"), newReceipt(model.EmptyTree))
	_, err := a.Sync(t.Context())
	wantCode(t, err, CodeRefused)
	for _, c := range []*clone{a, b} {
		c.git.Git("config", ConfigStateBranch, "decapod-state")
		c = open(c.git)
		c.sync()
		same(t, "tasks", c.titles(), "one")
	}
}

func TestCutDownClonesGetTheWholeState(t *testing.T) {
	t.Parallel()
	for _, option := range []string{"--depth=1", "--filter=blob:none"} {
		t.Run(option, func(t *testing.T) {
			t.Parallel()
			a, _, remote := pair(t)
			remote.Git("config", "uploadpack.allowFilter", "true")
			a.git.Commit("first")
			a.git.Commit("second")
			a.git.Git("push", "origin", "main")
			a.add(newTask("one"))
			a.add(newTask("two"))
			a.sync()
			b := cloneOf(remote, option)
			b.git.Git("fetch", option)
			b.add(newTask("three"))
			if missing := b.git.Git("rev-list", "--objects", "--missing=print", StateRef); strings.Contains(missing, "?") {
				t.Errorf("objects are missing:\n%s", missing)
			}
			if count := b.git.Git("rev-list", "--count", StateRef); count != "3" {
				t.Errorf("the state has %s commits, want 3", count)
			}
			b.sync()
			a.sync()
			same(t, "tasks", a.titles(), "one", "three", "two")
		})
	}
}

func newReceipt(commit model.OID) *model.Receipt {
	return &model.Receipt{Commit: commit, Tree: model.EmptyTree, Task: newTask("").ID, Title: "proven", At: frozen()}
}

func TestNotesReachOtherClones(t *testing.T) {
	t.Parallel()
	a, b, remote := pair(t)
	first, second := a.git.Commit("first"), a.git.Commit("second")
	a.git.Git("push", "origin", "main")
	b.git.Git("fetch")
	a.put(newReceipt(model.OID(first)))
	b.put(newReceipt(model.OID(second)))
	a.sync()
	b.sync()
	a.git.Git("fetch")
	a.now()
	fresh := cloneOf(remote)
	check(t, fresh.Fetch(t.Context()))
	for _, repo := range []*gittest.Repo{a.git, b.git, fresh.git, remote} {
		for _, commit := range []string{first, second} {
			if note := repo.Git("notes", "--ref=decapod", "show", commit); !strings.Contains(note, "verified: "+commit) {
				t.Errorf("note on %s: %s", commit, note)
			}
		}
	}
	same(t, "settled", []Exchange{a.sync(), b.sync()}, Exchange{}, Exchange{})
	same(t, "warnings", append(a.warnings, b.warnings...))
	fsck(remote)
}

func TestRefusedNotesHoldNothingUp(t *testing.T) {
	t.Parallel()
	task := newTask("wanted")
	a, b, remote := pair(t, task)
	hook(remote, "update", `[ "$1" != `+NotesRef+` ]`)
	a.put(newReceipt(model.EmptyTree))
	same(t, "exchanges", []Exchange{a.sync(), a.sync()}, Exchange{Sent: true}, Exchange{})
	b.add(newTask("new"))
	b.sync()
	// With only notes to send, "nothing to do" must still rest on the remote's state.
	var seen []Listed
	check(t, a.Publish(t.Context(), testOp(), func(tx *Tx) (err error) {
		seen, err = tx.listed(t.Context(), TaskQuery{})
		return err
	}))
	if len(seen) != 2 {
		t.Errorf("the last decision saw %d tasks, want 2", len(seen))
	}
}

func TestBadRemoteConfigurationIsNamed(t *testing.T) {
	t.Parallel()
	repo := bare(t).Clone()
	for key, value := range map[string]string{ConfigRemote: "nowhere", ConfigStateBranch: "a..b", ConfigTimeout: "soon"} {
		repo.Git("config", key, value)
		_, err := Open(repo.Open(), Options{})
		wantCode(t, err, "bad_config")
		repo.Git("config", "--unset", key)
	}
	repo.Git("config", ConfigRemote, "none")
	if remote := open(repo).Remote(); remote != nil {
		t.Errorf("the state goes to %s", remote.Name)
	}
}
