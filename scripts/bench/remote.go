package main

import (
	"context"
	"slices"
	"time"
)

// remoteCases are those that push, to a remote that is a round trip away.
func remoteCases(roundTrip time.Duration) func(*world, context.Context) ([]benchCase, error) {
	return func(w *world, _ context.Context) ([]benchCase, error) {
		settings, err := delayed(roundTrip)
		far := func(near preparer) preparer {
			return func(ctx context.Context) (trial, error) {
				t, err := near(ctx)
				c, _ := t.runner.(command)
				for key, value := range settings {
					c.args = slices.Insert(c.args, min(1, len(c.args)), "-c", key+"="+value)
				}
				return trial{c, t.check}, err
			}
		}
		pushed := target{times: 2.5, of: unitPush}
		return []benchCase{
			{name: "P: `git push` of one commit", yardstick: unitPush, prepare: far(w.push)},
			{name: "`sync` of one change", target: pushed, prepare: far(w.syncOne)},
			{name: "`todo claim`", target: pushed, prepare: far(w.claimRemotely)},
			{name: "`todo renew`", prepare: far(w.renew)},
		}, err
	}
}

func (w *world) push(ctx context.Context) (trial, error) {
	commit, err := w.change(ctx, w.plain, "commit --no-verify -m Change", "rev-parse HEAD")
	return trial{w.plain.command("git", "push", "origin", "HEAD:refs/heads/plain"), func(string) error {
		return w.remote.prints(ctx, "rev-parse plain", commit)
	}}, err
}

// Each push is to carry one commit, as the plain one does, so what is left over is sent first.
func (w *world) syncOne(ctx context.Context) (trial, error) {
	text := w.unique("text")
	_, err := w.clone.git(ctx, "decapod sync", "decapod todo comment "+w.openTask()+" "+text)
	return trial{w.clone.decapod("sync"), w.remote.recorded(ctx, text)}, err
}

func (w *world) claimRemotely(ctx context.Context) (trial, error) {
	if _, err := w.clone.git(ctx, "decapod sync"); err != nil {
		return trial{}, err
	}
	return claim(ctx, w.clone, w.remote)
}

func (w *world) renew(ctx context.Context) (trial, error) {
	_, err := w.clone.git(ctx, "decapod sync")
	return trial{w.workspace.decapod("todo", "renew"), w.remote.recorded(ctx, "+expires_at")}, err
}
