package gitstore

import (
	"fmt"
	"testing"

	"git-decapod/internal/git"
	"git-decapod/model"
)

// BenchmarkCommands times all that a command asks of the store, from opening
// the repository on, at 10,000 tasks.
func BenchmarkCommands(b *testing.B) {
	c, ctx := alone(b), b.Context()
	tasks := make([]*model.Task, 10_000)
	for i := range tasks {
		tasks[i] = newTask(fmt.Sprint("Task number ", i))
		if tasks[i].Priority = i % 5; i%3 == 1 {
			tasks[i].DependsOn = []model.ID{tasks[i-1].ID}
		}
	}
	c.add(tasks...)
	check(b, c.claim(tasks[0].ID, "bot"))
	c.list(TaskQuery{Limit: 1})

	list := func(q TaskQuery) func(*clone) {
		return func(c *clone) { c.list(q) }
	}
	unfinished := []string{model.StateUnfinished}
	for _, command := range []struct {
		name string
		run  func(*clone)
	}{
		{"open", func(c *clone) { c.now() }},
		{"show", func(c *clone) {
			snapshot := c.now()
			id, err := snapshot.ResolveID(ctx, model.KindTask, tasks[7].ID.Short()[:6])
			check(b, err)
			_, err = snapshot.Ticket(ctx, id)
			check(b, err)
		}},
		{"ready", list(TaskQuery{States: unfinished, Limit: 20, Claimed: new(false), Blocked: new(false)})},
		{"list", list(TaskQuery{States: unfinished, Limit: 50})},
		{"list all", list(TaskQuery{States: unfinished})},
		{"held", list(TaskQuery{Holder: "bot"})},
		{"search", list(TaskQuery{Words: "1234"})},
		{"add", func(c *clone) { c.add(newTask("one more")) }},
		{"rebuild", func(c *clone) { check(b, c.index.remove()); c.list(TaskQuery{Holder: "bot"}) }},
	} {
		b.Run(command.name, func(b *testing.B) {
			for b.Loop() {
				repo, err := git.Open(ctx, c.git.Dir, c.git.Env)
				check(b, err)
				store, err := Open(repo, c.options)
				check(b, err)
				command.run(&clone{Store: store, t: b})
				store.Close()
				repo.Close()
			}
		})
	}
}
