package obligations

import (
	"context"
	"slices"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/model"
)

// Ref names an obligation. Where it may be empty, that means all of them.
type Ref struct {
	ID string `json:"id,omitempty"`
}

// Report is some obligations, each after those that it depends on.
type Report struct {
	Met         bool                    `json:"met"` // there are some, all are met, and no record of one is unreadable
	Base        string                  `json:"base"`
	Commit      model.OID               `json:"commit,omitempty"`
	Obligations []model.ObligationState `json:"obligations"`
	Unreadable  []gitstore.Problem      `json:"unreadable,omitempty"`

	top model.ID
}

// Graph resolves one obligation and all that it depends on, or else all that there are.
func Graph(ctx context.Context, e *env.Env, in Ref) (r Report, err error) {
	state, err := e.State(ctx)
	if err != nil {
		return r, err
	}
	facts := model.ObligationFacts{Unreadable: map[model.ID]bool{}}
	if facts.Obligations, err = state.Find[model.Obligation](ctx, model.KindObligation, gitstore.Query{}); err != nil {
		return r, err
	}
	if r.Unreadable, err = state.Problems(ctx, model.KindObligation); err != nil {
		return r, err
	}
	for _, problem := range r.Unreadable {
		if problem.ID != "" {
			facts.Obligations, facts.Unreadable[problem.ID] = append(facts.Obligations, model.Obligation{ID: problem.ID}), true
		}
	}
	if in.ID != "" {
		if r.top, err = state.ResolveID(ctx, model.KindObligation, in.ID); err != nil {
			return r, err
		}
		facts.Obligations, r.Unreadable = model.ObligationsUnder(facts.Obligations, r.top), nil
	}
	h, err := health(ctx, e, state)
	if err != nil {
		return r, err
	}
	facts.Health, facts.Base, r.Base, r.Commit = h.Gates, h.Base, h.Base, h.Commit
	if facts.Held, err = held(ctx, e, h.Commit, facts.Obligations); err != nil {
		return r, err
	}
	r.Obligations = slices.DeleteFunc(model.ResolveObligations(facts), func(o model.ObligationState) bool { return o.Withdrawn != nil && r.top == "" })
	r.Met = len(r.Obligations) > 0 && len(r.Unreadable) == 0 &&
		!slices.ContainsFunc(r.Obligations, func(o model.ObligationState) bool { return o.Status != model.ObligationMet })
	for _, problem := range r.Unreadable[:min(len(r.Unreadable), 5)] {
		e.WarnOf("not met", problem.Err())
	}
	return r, nil
}

// Verification is a report that decides the exit code.
type Verification struct{ Report }

// Exit lets a release wait on the obligations.
func (v Verification) Exit() model.Exit {
	if v.Met {
		return 0
	}
	return model.ExitRefused
}

// Verify is Graph as a check. It fetches first, or a release could pass on a base that has since regressed.
func Verify(ctx context.Context, e *env.Env, in Ref) (Verification, error) {
	if err := e.Refresh(ctx); err != nil {
		return Verification{}, err
	}
	report, err := Graph(ctx, e, in)
	return Verification{report}, err
}

// Show returns one obligation.
func Show(ctx context.Context, e *env.Env, in Ref) (model.ObligationState, error) {
	report, err := Graph(ctx, e, in)
	if err != nil {
		return model.ObligationState{}, err
	}
	for _, o := range report.Obligations {
		if o.ID == report.top {
			return o, nil
		}
	}
	return model.ObligationState{}, model.ExitUsage.Errorf("missing_id", "no obligation was named").WithFix("git decapod obligation list")
}

// ListInput selects obligations.
type ListInput struct {
	Status string `json:"status,omitempty"`
	Limit  int    `json:"limit,omitempty"`
}

// List returns obligations, each after those that it depends on.
func List(ctx context.Context, e *env.Env, in ListInput) ([]model.ObligationState, error) {
	status := model.ObligationStatus(strings.ToLower(in.Status))
	if !slices.Contains([]model.ObligationStatus{"", model.ObligationOpen, model.ObligationMet, model.ObligationFailed}, status) {
		return nil, model.ExitUsage.Errorf("bad_status", "%q is not an obligation's status", in.Status).WithFix("%s", model.OneOf(in.Status, "open", "met", "failed"))
	}
	return e.Limited(in.Limit, func(int) ([]model.ObligationState, error) {
		report, err := Graph(ctx, e, Ref{})
		return slices.DeleteFunc(report.Obligations, func(o model.ObligationState) bool { return status != "" && o.Status != status }), err
	})
}
