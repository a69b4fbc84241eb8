// Package proofs runs gates, records their results, and reports verdicts.
package proofs

import (
	"context"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/model"
)

// ProveInput says what to prove. By default it is the working tree.
type ProveInput struct {
	Rev   string   `json:"rev,omitempty"`
	Base  string   `json:"base,omitempty"`
	Gates []string `json:"gates,omitempty"` // run only these
	Force bool     `json:"force,omitempty"` // run them even if they have passed
	Running
}

// Running says how the commands that run gates go about it.
type Running struct {
	Jobs int `json:"jobs,omitempty"` // how many at once; 0 is one for each processor
	// AcceptChecks lets the task's checks run although they were neither written nor claimed in this clone.
	AcceptChecks bool `json:"accept_checks,omitempty"`
}

// Prove runs the gates that have not passed on a tree, and records the results.
func Prove(ctx context.Context, e *env.Env, in ProveInput) (Report, error) {
	state, err := e.State(ctx)
	if err != nil {
		return Report{}, err
	}
	subject, untracked, err := in.subject(ctx, e, state)
	if err != nil {
		return Report{}, err
	}
	c, err := judge.Gather(ctx, e, state, subject)
	if err != nil {
		return Report{}, err
	}
	if c.Facts.BrokenByTip != nil {
		return Report{}, c.Facts.BrokenByTip
	}
	failures, err := Run(ctx, e, c, Options{Only: in.Gates, Force: in.Force, Optional: true, Running: in.Running})
	if err != nil {
		return Report{}, err
	}
	e.KeepClaim(ctx)
	report := NewReport(c, failures)
	report.Untracked, report.only = untracked, in.Gates
	return report, nil
}

func (in ProveInput) subject(ctx context.Context, e *env.Env, state *gitstore.Snapshot) (s judge.Subject, untracked []string, err error) {
	if s, untracked, err = judge.Proposed(ctx, e, state, in.Rev, in.Base); err != nil || !e.Repo.CanSign() {
		return s, untracked, err
	}
	policy, err := e.Policy(ctx)
	s.ForRunner = IsRunner(e, policy)
	return s, untracked, err
}

// IsRunner reports whether this clone's runs would be signed as one of the policy's runners.
func IsRunner(e *env.Env, policy model.Policy) bool {
	person, _ := e.Person()
	return e.Repo.CanSign() && policy.IsRunner(person.ID)
}
