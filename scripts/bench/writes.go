package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"git-decapod/model"
)

const crowdSize = 16

func (w *world) writeCases(context.Context) ([]benchCase, error) {
	return []benchCase{
		{name: "`todo add`", target: writeTarget, prepare: w.add},
		{name: "`todo edit`", target: writeTarget, prepare: w.writes("todo edit ID --title")},
		{name: "`todo comment`", target: writeTarget, prepare: w.writes("todo comment ID")},
		{name: "`todo claim`, local", target: writeTarget, prepare: w.claimLocally},
		{name: "`todo release`, local", prepare: w.after("claim ID", "release ID --note")},
		{name: "`todo handoff`, local", prepare: w.after("claim ID", "handoff ID --to other@example.com --note")},
		{name: "`todo archive`, local", prepare: w.after("show ID", "archive ID --reason")},
		{name: "`todo reopen`, local", prepare: w.after("archive ID --reason Twice", "reopen ID --note")},
		{name: "`federation add`", prepare: w.writes("federation add --type lesson")},
		{name: "`aptitude set`", prepare: w.writes("aptitude set style")},
		{name: fmt.Sprint(crowdSize, " processes, each claiming"), target: target{times: 60, of: unitCommit}, prepare: w.claimInCrowd},
	}, nil
}

// openTask is another task each time, which is neither closed nor the workspace's.
func (w *world) openTask() string {
	for {
		if task := w.anyTask(); task.Closed == nil && string(task.ID) != w.task {
			return task.ID.Short()
		}
	}
}

// writes runs a line on an open task, with a new text as its last word.
func (w *world) writes(line string) preparer {
	return func(ctx context.Context) (trial, error) {
		return w.writing(ctx, w.clone, strings.ReplaceAll(line, "ID", w.openTask())), nil
	}
}

func (w *world) writing(ctx context.Context, p place, line string) trial {
	text := w.unique("text")
	return trial{p.decapod(append(strings.Fields(line), text)...), p.recorded(ctx, text)}
}

// after times the second of two todo commands on a new task.
func (w *world) after(first, second string) preparer {
	return func(ctx context.Context) (trial, error) {
		id, err := w.alone.git(ctx, "decapod todo add --quiet "+w.unique("task"))
		if err == nil {
			_, err = w.alone.git(ctx, "decapod todo "+strings.ReplaceAll(first, "ID", id))
		}
		return w.writing(ctx, w.alone, "todo "+strings.ReplaceAll(second, "ID", id)), err
	}
}

func (w *world) add(ctx context.Context) (trial, error) {
	title := w.unique("task")
	return trial{w.clone.decapod("todo", "add", title, "--description", string(w.text(50)), "--quiet"), func(out string) error {
		w.open++
		return w.clone.stores(ctx, model.KindTask, out, title)
	}}, nil
}

func (w *world) claimLocally(ctx context.Context) (trial, error) {
	return claim(ctx, w.alone, w.alone)
}

func (w *world) claimInCrowd(ctx context.Context) (trial, error) {
	claims := slices.Repeat(crowd{w.alone.decapod("todo", "claim", "--quiet")}, crowdSize)
	return trial{claims, func(out string) error {
		ids := strings.Fields(out)
		err := errors.Join(counted(len(ids), crowdSize), distinct(ids))
		for _, id := range ids {
			err = errors.Join(err, w.alone.stores(ctx, model.KindClaim, id, email))
		}
		return err
	}}, w.supply(ctx, w.alone, crowdSize)
}

func (p place) nextReady(ctx context.Context) (string, error) {
	next, err := p.git(ctx, "decapod todo ready --limit 1 --quiet")
	if err == nil && next == "" {
		err = errors.New("no task is left to claim: use fewer rounds or more tasks")
	}
	return next, err
}

// claim takes the next ready task, which must then be held in the repository that decides.
func claim(ctx context.Context, in, decider place) (trial, error) {
	next, err := in.nextReady(ctx)
	return trial{in.decapod("todo", "claim", "--quiet"), func(out string) error {
		return errors.Join(holds(out, next), decider.stores(ctx, model.KindClaim, out, email))
	}}, err
}
