package main

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"git-decapod/model"
)

func (w *world) workCases(ctx context.Context) ([]benchCase, error) {
	begun := target{times: 10, of: unitCommit}
	cases := []benchCase{
		{name: "W: `git worktree add`", yardstick: unitWorktree, prepare: w.addWorktree},
		{name: "`start`, local", target: begun, less: unitWorktree, prepare: w.alone.start(w.alone)},
		{name: "`start`, through the remote", target: begun, less: unitWorktree, prepare: w.clone.start(w.remote)},
	}
	// Each run of these needs a new checkout, which takes seconds in the large repository.
	if w.files == 0 {
		cases = append(cases,
			benchCase{name: "`todo done`, proven and pushed", prepare: w.conclude("todo done", "status: done", "push")},
			benchCase{name: "`finish`, proven", prepare: w.conclude("finish", "status: done")},
			benchCase{name: "`land`, finished", prepare: w.conclude("land", "landed:", "decapod finish")},
			benchCase{name: "`finish --land`, proven", prepare: w.conclude("finish --land", "landed:")})
	}
	_, err := w.clone.git(ctx, "decapod sync")
	return cases, err
}

func (w *world) addWorktree(ctx context.Context) (trial, error) {
	name := w.unique("worktree")
	return trial{w.plain.command("git", "worktree", "add", "-b", name, w.at(name).dir, "origin/main"), func(string) error {
		return w.at(name).checkedOut(ctx, name)
	}}, nil
}

func (p place) checkedOut(ctx context.Context, branch string) error {
	return errors.Join(p.prints(ctx, "branch --show-current", branch), p.prints(ctx, "grep good -- src/app.txt", "good"))
}

// start begins the next ready task, which must then be held in the repository that decides.
func (p place) start(decider place) preparer {
	return func(ctx context.Context) (trial, error) {
		return trial{p.decapod("start", "--agent", "bot", "--json"), func(out string) error {
			var s started
			if err := json.Unmarshal([]byte(out), &s); err != nil {
				return err
			}
			return errors.Join(place{s.Workspace.Path, p.env}.checkedOut(ctx, s.Workspace.Branch), decider.stores(ctx, model.KindClaim, s.Task.ID, "bot/"))
		}}, nil
	}
}

// conclude runs a line on a new task with a proven commit, after any more of git. The remote's record of the task must then hold want.
func (w *world) conclude(line, want string, before ...string) preparer {
	return func(ctx context.Context) (trial, error) {
		out, err := w.clone.git(ctx, "decapod start --json")
		if err != nil {
			return trial{}, err
		}
		var s started
		if err := json.Unmarshal([]byte(out), &s); err != nil {
			return trial{}, err
		}
		workspace := place{s.Workspace.Path, w.home.env}
		_, err = w.change(ctx, workspace, append([]string{"commit -m Work", "decapod prove"}, before...)...)
		return trial{workspace.decapod(strings.Fields(line)...), func(string) error {
			return w.remote.stores(ctx, model.KindTask, s.Task.ID, want)
		}}, err
	}
}
