package judge

import (
	"context"
	"slices"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/model"
	"git-decapod/workspaces/container"
)

// imageID returns what a name stands for in this clone, or "" if nothing here can tell.
// A bench and those made from it ask once for each tag.
func (b Bench) imageID(ctx context.Context, e *env.Env, image model.Image) model.ImageID {
	if pin := image.Pin(); pin != "" || e.Server {
		return pin
	}
	id, asked := b.images[image]
	if !asked {
		if engine, err := container.Find(ctx, e.Repo, e.Environ); err == nil {
			id, _ = engine.ImageID(ctx, image)
		}
		b.images[image] = id
	}
	return id
}

// limits are the base's, so that a change cannot give itself the network.
func (c *Case) limits() model.ContainerLimits {
	if c.InForce.Dir == "" {
		return c.Rules.Container.Limits
	}
	return c.InForce.Container.Limits
}

// borrowImage gives a gate whose tag means nothing here the image of its newest
// run that counts. With no such run it keeps a key that has none, and is unproven.
func (c *Case) borrowImage(ctx context.Context, state *gitstore.Snapshot, t Trial) error {
	gate := t.Facts
	if !gate.ImageAbsent || gate.Rerun {
		return nil
	}
	// A failure on another tree says something of the change only in the same image.
	if i := slices.IndexFunc(c.Facts.Gates, func(g model.GateFacts) bool { return g.Gate.Name == gate.Gate.Name }); i >= 0 && t.Variant != "" {
		gate.UseImage(c.Facts.Gates[i].Image.ID)
		return nil
	}
	runs, err := state.FindLinked[model.Run](ctx, model.KindRun, model.LinkImageKey, []string{string(gate.Image.Rest)})
	if runs = c.Facts.Counted(model.GateFacts{Runs: runs, Signers: c.signers(runs)}); len(runs) > 0 {
		gate.UseImage(slices.MaxFunc(runs, func(a, b model.Run) int { return a.At.Compare(b.At) }).Image.ID)
	}
	return err
}

// UseImage tells the case what a tag stands for, now that the engine has its image.
func (c *Case) UseImage(ctx context.Context, image model.Image, id model.ImageID) error {
	var changed []Trial
	for _, t := range c.Trials {
		if gate := t.Facts; gate.Gate.Image == image && image.Pin() == "" && gate.Key != "" && (gate.ImageAbsent || gate.Image.ID != id) {
			t.images[image], gate.ImageAbsent = id, false
			gate.UseImage(id)
			changed = append(changed, t)
		}
	}
	return c.read(ctx, c.state, changed)
}
