package flow

import (
	"context"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/internal/proofs"
	"git-decapod/model"
)

// GuardCommit judges the tree that git is about to commit, running its commit gates if need be.
func GuardCommit(ctx context.Context, e *env.Env) (proofs.Report, error) {
	var protected string
	var state *gitstore.Snapshot
	subject, err := judge.StagedWhile(ctx, e, func() (err error) {
		if protected, err = agentOnProtected(ctx, e); err != nil {
			return err
		}
		e.KeepClaim(ctx)
		// The state only matters to gates, and a commit without any should not wait for a fetch.
		state, err = e.Store.Snapshot(ctx)
		return err
	})
	if err != nil {
		return proofs.Report{}, err
	}
	subject.AgentOnProtected = protected
	c, err := judge.Gather(ctx, e, state, subject)
	if err != nil {
		return proofs.Report{}, err
	}
	var failures []proofs.Failure
	if subject.AgentOnProtected == "" && c.Facts.BrokenByTip == nil {
		if failures, err = proofs.Run(ctx, e, c, proofs.Options{}); err != nil {
			return proofs.Report{}, err
		}
	}
	report := proofs.NewReport(c, failures)
	pointOffProtected(ctx, e, state, &report.Verdict)
	witnessHook(ctx, e, state, model.OpCommit, report.Verdict)
	return report, nil
}

func agentOnProtected(ctx context.Context, e *env.Env) (string, error) {
	who, err := e.Who()
	if err != nil || who.Person || who.ID == "" {
		return "", err
	}
	branch, err := e.Repo.Branch(ctx)
	if err != nil {
		return "", err
	}
	if protected, err := e.Protected(ctx, branch); !protected {
		return "", err
	}
	return branch, nil
}
