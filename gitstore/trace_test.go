package gitstore

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"git-decapod/model"
)

func (c *clone) trace(limit int) []Event {
	c.t.Helper()
	events, err := c.now().Trace(c.t.Context(), limit)
	check(c.t, err)
	return events
}

func (c *clone) history(limit int, starts ...string) (revisions []Revision) {
	c.t.Helper()
	check(c.t, c.now().History(c.t.Context(), starts, limit, func(r Revision) { revisions = append(revisions, r) }))
	return revisions
}

func TestSummaryCannotPassForATrailer(t *testing.T) {
	t.Parallel()
	c := alone(t)
	same(t, "no state", c.trace(0))
	task := newTask("a: b\n\n" + trailerAgent + "other\x1b")
	c.update(func(tx *Tx) error { tx.Describe(task.ID, task.Title); return tx.Put(task) })
	same(t, "trace", c.trace(0), Event{
		Commit: c.now().Commit, At: frozen(), Op: "test", Agent: model.Text(testOp().By.ID), Record: task.ID, Summary: "a: b " + trailerAgent + "other",
	})
	same(t, "as git reads it", []string{c.git.Git("log", "--format=%(trailers:key=Decapod-Agent,valueonly)", StateRef)}, testOp().By.ID)
}

func TestTraceAndRevisions(t *testing.T) {
	t.Parallel()
	both, one := newTask("both"), newTask("one")
	a, b, _ := pair(t, both, one)
	root := a.now().Commit
	b.options.Now = func() time.Time { return frozen().Add(-24 * time.Hour) }
	a.edit(both.ID, func(task *model.Task) { task.Priority = 0 })
	b.edit(both.ID, func(task *model.Task) { task.Title = "renamed" })
	b.edit(one.ID, func(task *model.Task) { task.Title = "edited" })
	settle(a, b)

	all := a.trace(0)
	if len(all) != 5 || all[0].Op != "sync.merge" || all[4].Commit != root {
		t.Fatalf("trace: %+v", all)
	}
	for limit := 1; limit <= 6; limit++ {
		same(t, "limited", a.trace(limit), all[:min(limit, len(all))]...)
	}
	merged, carried := a.history(1, both.Path()), a.history(0, one.Path())
	if len(merged) != 1 || merged[0].Event != all[0] || len(carried) != 2 || carried[0].Event == all[0] {
		t.Fatalf("a task that the merge changed: %+v; one that it only carried: %+v", merged, carried)
	}
	for want, got := range map[[2]string]Revision{{"title: both", "title: renamed"}: merged[0], {"title: one", "title: edited"}: carried[0]} {
		if !strings.Contains(string(got.Before), want[0]) || !strings.Contains(string(got.After), want[1]) {
			t.Errorf("revision from %q to %q; want %q", got.Before, got.After, want)
		}
	}
	if first := carried[1]; first.Commit != root || first.Before != nil {
		t.Errorf("the first revision: %+v", first)
	}
	if tasks := a.history(0, "tasks/"); len(tasks) != 6 || !slices.IsSorted([]string{tasks[4].Path, tasks[5].Path}) {
		t.Errorf("all tasks: %+v", tasks)
	}
}

func TestHistoryFollowsTheState(t *testing.T) {
	t.Parallel()
	c := alone(t)
	task := newTask("mine")
	c.add(task)
	added := c.now().Commit
	count := func(what string, want int) {
		t.Helper()
		if got := c.history(0, task.Path()); len(got) != want {
			t.Errorf("%s: %d revisions, want %d", what, len(got), want)
		}
	}
	count("added", 1)
	c.update(func(tx *Tx) error { tx.PutRaw(task.Path(), nil); return nil })
	c.add(task)
	count("deleted and restored", 3)
	c.Close()
	check(t, os.WriteFile(c.changes.path(), []byte("not a database"), 0o600))
	count("with a damaged file", 3)
	c.git.Git("update-ref", StateRef, string(added))
	c.edit(task.ID, func(task *model.Task) { task.Title = "another way" })
	count("rewound", 2)
}

func TestHistoryPassesOverACommitOfBillionsOfFiles(t *testing.T) {
	t.Parallel()
	c := alone(t)
	task := newTask("mine")
	c.add(task)
	c.plantInHistory("other")
	var warned []string
	c.options.Warn = func(message string) { warned = append(warned, message) }
	if got := c.history(0, task.Path()); len(got) != 1 || len(warned) != 2 {
		t.Errorf("%d revisions, and the warnings %q", len(got), warned)
	}
}
