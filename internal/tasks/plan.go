package tasks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"git-decapod/internal/env"
	"git-decapod/internal/text"
	"git-decapod/model"
)

// replan applies the changes to a task's checks and paths. What is not valid is left for Validate to name.
func (in EditInput) replan(task model.Task) model.Task {
	task.Checks, task.Paths = slices.Clone(task.Checks), slices.Clone(task.Paths)
	for _, name := range in.RemoveChecks {
		task.Checks = slices.DeleteFunc(task.Checks, isCheck(name))
	}
	for _, pattern := range in.RemovePaths {
		task.Paths = slices.DeleteFunc(task.Paths, isPath(pattern))
	}
	for _, command := range in.AddChecks {
		if !slices.ContainsFunc(task.Checks, isCheck(command)) {
			task.Checks = append(task.Checks, model.Tidy(command))
		}
	}
	for _, pattern := range in.AddPaths {
		if !slices.ContainsFunc(task.Paths, isPath(pattern)) {
			task.Paths = append(task.Paths, plainPath(pattern))
		}
	}
	return task
}

func isCheck(name string) func(model.Text) bool {
	return func(check model.Text) bool { return check == model.Tidy(name) || model.CheckGate(check).Name == name }
}

func isPath(pattern string) func(model.Text) bool {
	return func(path model.Text) bool { return path == plainPath(pattern) }
}

func plainPath(pattern string) model.Text {
	plain, err := model.ParseTaskPath(strings.TrimSpace(pattern))
	if err != nil {
		return model.Text(pattern)
	}
	return plain
}

func (in EditInput) checkRemovals(task model.Task) error {
	missing := func(what, name string) error {
		return model.ExitNotFound.Errorf("not_found", "task %s has no %s %q", task.ID.Short(), what, name).WithFix("git decapod todo show %s", task.ID.Short())
	}
	for _, name := range in.RemoveChecks {
		if !slices.ContainsFunc(task.Checks, isCheck(name)) {
			return missing("check", name)
		}
	}
	for _, pattern := range in.RemovePaths {
		if !slices.ContainsFunc(task.Paths, isPath(pattern)) {
			return missing("path", pattern)
		}
	}
	return nil
}

func samePlan(a, b model.Task) bool { return !model.PlanChanged(a, b) && !model.PlanChanged(b, a) }

// thaw lets a maintainer change a frozen plan, once they have seen how. Anybody else gets the refusal.
func (in EditInput) thaw(ctx context.Context, e *env.Env, refusal error) (Task, error) {
	_, work, err := LoadWork(ctx, e, in.Ref)
	if err != nil {
		return Task{}, err
	}
	if _, err := e.Maintainer(ctx, "change the plan of a task that has been claimed"); model.HasCode(err, env.CodeNeedsTerminal) {
		return Task{}, model.ExitDenied.Errorf(model.CodePlanFrozen, "%w", refusal).
			WithFix("a maintainer runs this at a terminal; an agent asks for that: %s", model.EscalateCommand(work.Task.ID))
	} else if err != nil {
		return Task{}, refusal
	}
	shown := fmt.Sprintf("This changes what task %s has to prove:\n%s", work.Task.ID.Short(), text.Diff(describePlan(work.Task), describePlan(in.describe(work.Task))))
	if err := e.Confirm(ctx, shown); err != nil {
		return Task{}, err
	}
	return in.apply(ctx, e, &work.Task)
}

func describePlan(task model.Task) string {
	plan := "kind: " + string(task.Kind) + "\n"
	for _, check := range task.Checks {
		plan += "check: " + text.Line(string(check)) + "\n"
	}
	for _, path := range task.Paths {
		plan += "path: " + text.Line(string(path)) + "\n"
	}
	return plan
}
