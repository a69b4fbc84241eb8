// Package obligations says how the base stands: the health of its gates, and the obligations that rest on them.
package obligations

import (
	"context"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/model"
)

// Health is the standing of each gate on the base's tip.
type Health struct {
	Base   string             `json:"base"`
	Commit model.OID          `json:"commit,omitempty"`
	Gates  []model.GateHealth `json:"gates"`
}

// CheckHealth runs nothing and records nothing.
func CheckHealth(ctx context.Context, e *env.Env, _ struct{}) (Health, error) {
	state, err := e.State(ctx)
	if err != nil {
		return Health{}, err
	}
	return health(ctx, e, state)
}

func health(ctx context.Context, e *env.Env, state *gitstore.Snapshot) (Health, error) {
	base, err := e.Base(ctx)
	h := Health{Base: base.Name, Commit: base.Commit, Gates: []model.GateHealth{}}
	if err != nil || !base.Governed {
		return h, err
	}
	c, err := judge.Gather(ctx, e, state, judge.Subject{Moment: model.AtCompletion, Commit: base.Commit})
	if err != nil {
		return h, err
	}
	if err := c.Rules.Broken(); err != nil {
		return h, err
	}
	lastPass := map[string]model.Run{}
	for _, gate := range c.Facts.Gates {
		if len(gate.Runs) > 0 {
			continue
		}
		passes, err := state.Find[model.Run](ctx, model.KindRun, gitstore.Query{
			States: []string{string(model.RunPassed)}, Newest: true, Limit: 1,
			Links: []model.Link{{Name: model.LinkGate, Value: gate.Gate.Name}, {Name: model.LinkVariant}},
		})
		if err != nil {
			return h, err
		}
		if len(passes) > 0 {
			lastPass[gate.Gate.Name] = passes[0]
		}
	}
	h.Gates = model.DeriveHealth(c.Facts, lastPass, e.Now())
	return h, nil
}
