package cmd

import (
	"strings"

	"github.com/spf13/cobra"

	"git-decapod/internal/tasks"
	"git-decapod/model"
)

func (a *app) todo() *cobra.Command {
	return a.group("todo", "Add, find, claim and close tasks",
		a.todoAdd(), a.todoEdit(), a.todoComment(), a.todoList(), a.todoReady(), a.todoSearch(), a.todoShow(), a.todoGraph(),
		a.todoClaim(), a.todoRenew(), a.todoRelease(), a.todoHandoff(), a.todoDone(), a.todoArchive(), a.todoReopen(), a.todoImport())
}

func taskID(task tasks.Task) []model.ID { return []model.ID{task.ID} }

func refArg(args []string, in *tasks.Ref) error {
	return firstArg(func(in *tasks.Ref) *string { return &in.ID })(args, in)
}

func (a *app) todoAdd() *cobra.Command {
	return command(a, spec[tasks.AddInput, tasks.Task]{
		use: "add TITLE", short: "Add a task",
		example: `git decapod todo add "Fix the parser" --kind bug --priority 1 --tag parser`,
		op:      tasks.Add, print: taskWas("Added"), ids: taskID,
		args: firstArg(func(in *tasks.AddInput) *string { return &in.Title }),
		flags: func(f flagSet, in *tasks.AddInput) {
			f.StringVarP(&in.Kind, "kind", "k", "", "one of "+strings.Join(model.TaskKinds(), ", ")+" (default code)")
			f.priority(&in.Priority, "0 is the most urgent (default 2)")
			f.text("description", "d", "what is wanted", func(s string) { in.Description = s })
			f.list(&in.Tags, "tag", "t", "a `tag`")
			f.list(&in.DependsOn, "depends-on", "", "a `task` that must land first")
			f.StringVar(&in.Parent, "parent", "", "the `task` that this is a part of")
			f.each(&in.Checks, "check", "a `command` that must pass with the change and fail without it")
			f.each(&in.Paths, "path", "a `pattern` for what the task may touch")
		},
	})
}

func (a *app) todoEdit() *cobra.Command {
	return command(a, spec[tasks.EditInput, tasks.Task]{
		use: "edit [ID]", short: "Change a task",
		example: `git decapod todo edit 7k2m9qd --priority 0 --remove-tag later`,
		op:      tasks.Edit, print: taskWas("Edited"), ids: taskID,
		args: firstArg(func(in *tasks.EditInput) *string { return &in.ID }),
		flags: func(f flagSet, in *tasks.EditInput) {
			f.optional(&in.Title, "title", "", "a new title")
			f.optional(&in.Kind, "kind", "k", "a new kind")
			f.priority(&in.Priority, "a new priority")
			f.text("description", "d", "a new description", func(s string) { in.Description = &s })
			f.list(&in.AddTags, "tag", "t", "add a `tag`")
			f.list(&in.RemoveTags, "remove-tag", "", "remove a `tag`")
			f.list(&in.AddDependsOn, "depends-on", "", "add a dependency on a `task`")
			f.list(&in.RemoveDependsOn, "remove-depends-on", "", "remove the dependency on a `task`")
			f.optional(&in.Parent, "parent", "", `a new parent; "" for none`)
			f.each(&in.AddChecks, "check", "add a `command` that must pass with the change and fail without it")
			f.each(&in.RemoveChecks, "remove-check", "remove a `check`, by its command or its name")
			f.each(&in.AddPaths, "path", "add a `pattern` for what the task may touch")
			f.each(&in.RemovePaths, "remove-path", "remove a `pattern`")
		},
	})
}

func (a *app) todoComment() *cobra.Command {
	return command(a, spec[tasks.CommentInput, model.Comment]{
		use: "comment [ID] TEXT", short: `Comment on a task; "-" as the text reads standard input`,
		example: `git decapod todo comment 7k2m9qd "It only fails with discounts."`,
		op:      tasks.Comment,
		args: func(args []string, in *tasks.CommentInput) (err error) {
			if in.Text = args[len(args)-1]; in.Text == "-" {
				in.Text, err = a.readText("-")
			}
			if err != nil {
				return err
			}
			return refArg(args[:len(args)-1], &in.Ref)
		},
		print: func(p *printer, comment model.Comment) { p.Line("Commented on %s", comment.Task.Short()) },
		ids:   func(comment model.Comment) []model.ID { return []model.ID{comment.ID} },
	})
}

func (a *app) todoList() *cobra.Command {
	return command(a, spec[tasks.ListInput, []tasks.Task]{
		use: "list", short: "List the open and claimed tasks, by priority and then age",
		example: "git decapod todo list --tag parser\ngit decapod todo list --all --json",
		op:      tasks.List, print: taskList("No tasks."), ids: eachID(taskID),
		flags: func(f flagSet, in *tasks.ListInput) {
			f.filter(&in.Filter)
			f.BoolVarP(&in.All, "all", "a", false, "done and archived tasks too")
			f.StringVarP(&in.Status, "status", "s", "", "only open, ready, blocked, claimed, done, unlanded or archived tasks")
			f.StringVar(&in.ClaimedBy, "claimed-by", "", "only the tasks of this `agent` or email")
			f.BoolVar(&in.Mine, "mine", false, "only your own tasks")
			f.BoolVar(&in.Blocked, "blocked", false, "only tasks that wait for another")
			f.limit(&in.Limit, 0)
		},
	})
}

func (a *app) todoReady() *cobra.Command {
	return command(a, spec[tasks.ReadyInput, []tasks.Task]{
		use: "ready", short: "List the tasks that can be claimed now, by priority and then age",
		example: "git decapod todo ready --limit 5",
		op:      tasks.Ready, print: taskList("No task is ready."), ids: eachID(taskID),
		flags: func(f flagSet, in *tasks.ReadyInput) {
			f.filter(&in.Filter)
			f.limit(&in.Limit, 0)
		},
	})
}

func (a *app) todoSearch() *cobra.Command {
	return command(a, spec[tasks.SearchInput, []tasks.Task]{
		use: "search WORD...", short: "Search the titles, descriptions, tags and comments of all tasks",
		example: "git decapod todo search rounding totals",
		op:      tasks.Search, print: taskList("No task matches."), ids: eachID(taskID),
		args: func(args []string, in *tasks.SearchInput) error { in.Query = strings.Join(args, " "); return nil },
		flags: func(f flagSet, in *tasks.SearchInput) {
			f.filter(&in.Filter)
			f.StringVarP(&in.Status, "status", "s", "", "only open, ready, blocked, claimed, done, unlanded or archived tasks")
			f.limit(&in.Limit, 50)
		},
	})
}

func (a *app) todoShow() *cobra.Command {
	return command(a, spec[tasks.Ref, tasks.Detail]{
		use: "show [ID]", short: "Show a task, and what it waits for",
		example: "git decapod todo show 7k2m9qd",
		op:      tasks.Show, args: refArg, print: printDetail,
		ids: func(detail tasks.Detail) []model.ID { return taskID(detail.Task) },
	})
}

func (a *app) todoGraph() *cobra.Command {
	return command(a, spec[tasks.GraphInput, tasks.Graph]{
		use: "graph [ID]", short: "Show what waits for what, by dependencies and parents: around one task, or among all",
		example: "git decapod todo graph\ngit decapod todo graph 7k2m9qd --format mermaid\ngit decapod todo graph --all --format dot | dot -Tsvg > tasks.svg",
		op:      tasks.Draw, formats: graphFormats(taskGraph, "No tasks."), essential: true,
		args: firstArg(func(in *tasks.GraphInput) *string { return &in.ID }),
		flags: func(f flagSet, in *tasks.GraphInput) {
			f.BoolVarP(&in.All, "all", "a", false, "landed and archived tasks too; with no ID, every task, even in a workspace")
		},
	})
}
