package gitstore

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"git-decapod/internal/gittest"
	"git-decapod/model"
)

// Every clone shares this frozen clock, so nothing here can lean on time for order.
func frozen() time.Time { return time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC) }

func agent(id string) model.Authority {
	return model.Authority{Actor: model.Actor{ID: id}, Now: frozen()}
}

func testOp() Op { return Op{Name: "test", By: model.Person(gittest.Email)} }

// clone is a store as one process sees it.
type clone struct {
	*Store
	git *gittest.Repo
	t   testing.TB

	heard    sync.Mutex
	warnings []string
}

func open(repo *gittest.Repo) *clone {
	repo.T.Helper()
	c := &clone{git: repo, t: repo.T}
	store, err := Open(repo.Open(), Options{Now: frozen, Warn: func(message string) {
		c.heard.Lock()
		defer c.heard.Unlock()
		c.warnings = append(c.warnings, message)
	}})
	check(c.t, err)
	c.t.Cleanup(store.Close)
	c.Store = store
	return c
}

func alone(t testing.TB) *clone { return open(gittest.Init(t, "--template=")) }

func bare(t testing.TB) *gittest.Repo { return gittest.Init(t, "--bare", "--template=") }

func cloneOf(remote *gittest.Repo, options ...string) *clone {
	c := open(remote.Clone(append(options, "--template=")...))
	check(c.t, c.Track(c.t.Context()))
	return c
}

// pair returns two clones that both hold the tasks.
func pair(t testing.TB, tasks ...*model.Task) (a, b *clone, remote *gittest.Repo) {
	remote = bare(t)
	a, b = cloneOf(remote), cloneOf(remote)
	if len(tasks) > 0 {
		a.add(tasks...)
		a.sync()
		b.sync()
	}
	return a, b, remote
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantCode(t testing.TB, err error, code string) {
	t.Helper()
	if !model.HasCode(err, code) {
		t.Fatalf("got error %v, want code %s", err, code)
	}
}

func same[T comparable](t testing.TB, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func newTask(title string, edits ...func(*model.Task)) *model.Task {
	task := &model.Task{
		ID: model.NewID("code", frozen(), rand.Reader), Title: model.Text(title), Kind: model.TaskCode,
		Priority: model.DefaultPriority, CreatedBy: model.Person(gittest.Email), CreatedAt: frozen(),
	}
	for _, edit := range edits {
		edit(task)
	}
	return task
}

func newComment(task model.ID, text model.Text) *model.Comment {
	return &model.Comment{ID: model.NewID("comment", frozen(), rand.Reader), Task: task, Text: text, At: frozen()}
}

func claimed() model.Claimed { return model.Claimed{Nonce: rand.Text(), Lease: time.Hour} }

func (c *clone) update(decide Decide) {
	c.t.Helper()
	check(c.t, c.Update(c.t.Context(), testOp(), decide))
}

func (c *clone) put(records ...model.Record) {
	c.t.Helper()
	c.update(func(tx *Tx) error { return tx.Put(records...) })
}

func (c *clone) putRaw(path, content string) {
	c.t.Helper()
	c.update(func(tx *Tx) error { tx.PutRaw(path, []byte(content)); return nil })
}

func (c *clone) add(tasks ...*model.Task) {
	c.t.Helper()
	records := make([]model.Record, len(tasks))
	for i, task := range tasks {
		records[i] = task
	}
	c.put(records...)
}

func (c *clone) edit(id model.ID, change func(*model.Task)) {
	c.t.Helper()
	task := c.ticket(id).Task
	change(&task)
	c.add(&task)
}

func (c *clone) transition(id model.ID, by string, event model.Event) Decide {
	return func(tx *Tx) error {
		_, err := tx.Apply(c.t.Context(), id, agent(by), event)
		return err
	}
}

func (c *clone) claim(id model.ID, by string) error {
	return c.Publish(c.t.Context(), testOp(), c.transition(id, by, claimed()))
}

func (c *clone) sync() Exchange {
	c.t.Helper()
	exchange, err := c.Sync(c.t.Context())
	check(c.t, err)
	return exchange
}

func (c *clone) now() *Snapshot {
	c.t.Helper()
	snapshot, err := c.Snapshot(c.t.Context())
	check(c.t, err)
	return snapshot
}

func (c *clone) ticket(id model.ID) model.Ticket {
	c.t.Helper()
	ticket, err := c.now().Ticket(c.t.Context(), id)
	check(c.t, err)
	return ticket
}

func (c *clone) list(q TaskQuery) []Listed {
	c.t.Helper()
	if q.Now.IsZero() {
		q.Now = frozen()
	}
	tasks, err := c.now().listed(c.t.Context(), q)
	check(c.t, err)
	return tasks
}

func (c *clone) ranked(q TaskQuery) []string {
	c.t.Helper()
	var titles []string
	for _, task := range c.list(q) {
		titles = append(titles, string(task.Task.Title))
	}
	return titles
}

// titles returns every task's title, in alphabetical order.
func (c *clone) titles() []string {
	c.t.Helper()
	return slices.Sorted(slices.Values(c.ranked(TaskQuery{})))
}

func (c *clone) conflicts() []model.Conflict {
	c.t.Helper()
	conflicts, err := c.now().Find[model.Conflict](c.t.Context(), model.KindConflict, Query{})
	check(c.t, err)
	return conflicts
}

func (c *clone) warned(words string) bool {
	return slices.ContainsFunc(c.warnings, func(warning string) bool { return strings.Contains(warning, words) })
}

func fsck(repo *gittest.Repo) {
	repo.T.Helper()
	if out := repo.Git("fsck", "--strict", "--no-dangling"); out != "" {
		repo.T.Errorf("git fsck: %s", out)
	}
}

func (s *Snapshot) listed(ctx context.Context, q TaskQuery) ([]Listed, error) {
	return s.Tasks(ctx, q, func(task *Listed) Listed { return *task })
}
