package gitstore

import (
	"bytes"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"git-decapod/model"
)

// agree compares what the index lists with the records, read one by one.
func agree(c *clone) {
	c.t.Helper()
	var indexed, stored, found, searchable []string
	line := func(t model.Ticket, blockers []model.ID) string {
		slices.Sort(blockers)
		return fmt.Sprintln(t.Task.Priority, t.Task.ID, t.Task.Title, t.Status(frozen()), blockers)
	}
	for _, task := range c.list(TaskQuery{}) {
		indexed = append(indexed, line(task.Ticket, task.BlockedBy))
	}
	for _, task := range c.list(TaskQuery{Words: "even"}) {
		found = append(found, line(task.Ticket, task.BlockedBy))
	}
	for path := range strings.FieldsSeq(c.git.Git("ls-tree", "-r", "--name-only", StateRef, "tasks")) {
		task, err := c.now().Get[model.Task](c.t.Context(), path)
		check(c.t, err)
		blockers, err := c.now().Blockers(c.t.Context(), *task)
		check(c.t, err)
		if stored = append(stored, line(c.ticket(task.ID), blockers)); task.Title == "even" {
			searchable = append(searchable, stored[len(stored)-1])
		}
	}
	same(c.t, "listed", indexed, slices.Sorted(slices.Values(stored))...)
	same(c.t, "found", found, slices.Sorted(slices.Values(searchable))...)
}

func TestIndexFollowsRandomOperations(t *testing.T) {
	t.Parallel()
	a, b, _ := pair(t, newTask("even"), newTask("odd"))
	random := rand.New(rand.NewPCG(1, 2))
	title := func() string { return []string{"even", "odd"}[random.IntN(2)] }
	for step := range 80 {
		c := []*clone{a, b}[random.IntN(2)]
		tasks := c.list(TaskQuery{})
		if len(tasks) < 3 || random.IntN(5) == 0 {
			c.add(newTask(title()))
			continue
		}
		task, other := tasks[random.IntN(len(tasks))].Task, tasks[random.IntN(len(tasks))].Task
		switch random.IntN(7) {
		case 0:
			c.update(func(tx *Tx) error { tx.PutRaw(task.Path(), nil); return nil })
		case 1:
			c.sync()
		case 2, 3:
			task.Title, task.Priority, task.DependsOn = model.Text(title()), random.IntN(5), []model.ID{other.ID}
			c.add(&task)
		default:
			event := []model.Event{claimed(), claimed(), model.Released{}, model.Archived{Reason: "no"}, model.Reopened{}}[random.IntN(5)]
			if err := c.Update(t.Context(), testOp(), c.transition(task.ID, "bot", event)); err != nil && !slices.ContainsFunc(
				[]string{"closed", "not_closed", "not_claimed"}, func(code string) bool { return model.HasCode(err, code) }) {
				t.Fatal(err)
			}
		}
		if step%5 == 0 {
			agree(c)
		}
	}
	agree(a)
	agree(b)
}

func TestDamagedIndexLosesNothing(t *testing.T) {
	t.Parallel()
	c := alone(t)
	c.add(newTask("even"), newTask("odd"))
	agree(c)
	path := c.index.path()
	rewrite := func(change func([]byte) []byte) func() error {
		return func() error {
			data, err := os.ReadFile(path)
			check(t, err)
			return os.WriteFile(path, change(data), 0o600)
		}
	}
	garbageFrom := func(start int) func() error {
		return rewrite(func(data []byte) []byte {
			_, _ = rand.NewChaCha8([32]byte{}).Read(data[start:])
			return data
		})
	}
	for name, damage := range map[string]func() error{
		"deleted":       func() error { return os.RemoveAll(c.LocalDir()) },
		"emptied":       func() error { return os.Truncate(path, 0) },
		"truncated":     rewrite(func(data []byte) []byte { return data[:len(data)/2] }),
		"garbage":       garbageFrom(0),
		"garbage pages": garbageFrom(2 * 4096),
		"bad journal":   func() error { return os.WriteFile(path+"-journal", []byte("garbage"), 0o600) },
		"unknown stamp": rewrite(func(data []byte) []byte {
			return bytes.ReplaceAll(data, []byte(c.now().Commit), bytes.Repeat([]byte("1"), 40))
		}),
	} {
		t.Log(name)
		check(t, damage())
		agree(open(c.git))
		// This one has had the old file open all along.
		c.add(newTask("even"))
		agree(c)
		fresh := open(c.git)
		var file string
		check(t, fresh.now().query(t.Context(), func(db *sql.DB) error {
			return db.QueryRow(`SELECT file FROM pragma_database_list`).Scan(&file)
		}))
		if file != path {
			t.Errorf("%s: the index is now at %q", name, file)
		}
	}
}

func TestIndexWithNowhereToLiveIsKeptInMemory(t *testing.T) {
	t.Parallel()
	c := alone(t)
	c.add(newTask("even"))
	check(t, os.RemoveAll(c.LocalDir()))
	check(t, os.WriteFile(c.LocalDir(), nil, 0o600))
	agree(c)
}

func TestEverydayQueriesUseIndexes(t *testing.T) {
	t.Parallel()
	c := alone(t)
	unfinished := Query{States: []string{model.StateUnfinished}, Limit: 20}
	for name, test := range map[string]struct {
		query TaskQuery
		first string // how the plan finds its first rows
		sorts bool   // only where those rows are few
	}{
		"show":       {TaskQuery{ID: "x"}, "by_id (id=?", true},
		"children":   {TaskQuery{Owner: "x"}, "by_owner (owner=?", true},
		"dependents": {TaskQuery{Links: []model.Link{{Name: model.LinkDependsOn, Value: "x"}}}, "by_value (name=? AND value=?", true},
		"holder":     {TaskQuery{Query: unfinished, Holder: "x"}, "by_value (name=? AND value=?", true},
		"claimed":    {TaskQuery{Query: unfinished, Claimed: new(true)}, "held USING COVERING INDEX", true},
		"list":       {TaskQuery{Query: unfinished}, "COVERING INDEX unfinished (kind=? AND state=?", false},
		"list all":   {TaskQuery{Limit: 50}, "by_rank (kind=?", false},
		"list done":  {TaskQuery{States: []string{model.StateUnlanded, model.StateSettled}, Limit: 50}, "by_rank (kind=?", false},
		"ready":      {TaskQuery{Query: unfinished, Claimed: new(false), Blocked: new(false)}, "COVERING INDEX unfinished (kind=? AND state=?", false},
	} {
		query := test.query.statement(nil)
		var explain statement
		explain.add("EXPLAIN QUERY PLAN"+query.String(), query.args...)
		steps, err := c.now().collect(t.Context(), &explain, func(rows *sql.Rows, step *string) error { return rows.Scan(new(int), new(int), new(int), step) })
		check(t, err)
		plan := strings.Join(steps, "\n")
		if !strings.Contains(steps[0], test.first) || strings.Contains(plan, "SCAN") || strings.Contains(plan, "TEMP B-TREE") && !test.sorts {
			t.Errorf("%s:\n%s", name, plan)
		}
	}
}

func TestAnIndexThatIsTakenOverMayHaveChanged(t *testing.T) {
	t.Parallel()
	for name, meanwhile := range map[string]func(path string) error{
		"kept":        func(string) error { return nil },
		"deleted":     os.Remove,
		"truncated":   func(path string) error { return os.Truncate(path, 5000) },
		"overwritten": func(path string) error { return os.WriteFile(path, []byte("junk"), 0o600) },
	} {
		first := alone(t)
		first.add(newTask("one"))
		same(t, name, first.titles(), "one")
		check(t, meanwhile(first.index.path()))
		open(first.git).add(newTask("two"))
		second := open(first.git)
		second.TakeOver(first.Store)
		same(t, name, second.titles(), "one", "two")
	}
}
