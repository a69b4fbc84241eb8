package flow

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/internal/tasks"
	"git-decapod/model"
)

// changeInterlock returns the decision or the verdict that an operation lacks,
// and the paths that it concerns: those named, and those of its change.
func changeInterlock(ctx context.Context, e *env.Env, state *gitstore.Snapshot, a *model.Attestation) (*model.Interlock, []string, error) {
	paths := slices.Clone(a.Paths)
	if !model.OpNeedsDecision(a.Op) {
		return nil, paths, nil
	}
	var unproven *model.Interlock
	if model.OpNeedsVerdict(a.Op) || a.Op != model.OpEdit && len(paths) == 0 {
		verdict, err := foresee(ctx, e, state, a)
		if refusal, ok := errors.AsType[*model.Error](err); ok && refusal.Exit == model.ExitRefused && model.OpNeedsVerdict(a.Op) {
			unproven = &model.Interlock{Code: model.VerificationRequired, Message: refusal.Message, Fix: refusal.Fix}
		} else if err != nil {
			return nil, nil, err
		} else if paths, unproven = append(paths, verdict.Change.Paths()...), verdict.Interlock(a.Op); model.OpNeedsVerdict(a.Op) {
			// Asking about a prove or a commit is no attempt at one.
			a.Witness(verdict)
		}
	}
	undecided, err := decisionInterlock(ctx, e, state, *a, paths)
	return model.FirstInterlock(undecided, unproven), paths, err
}

// foresee gives the verdict that an operation would start from.
func foresee(ctx context.Context, e *env.Env, state *gitstore.Snapshot, a *model.Attestation) (v model.Verdict, err error) {
	var subject judge.Subject
	switch a.Op {
	case model.OpPush:
		return foreseePush(ctx, e, state)
	case model.OpFinish, model.OpLand:
		return foreseeCompletion(ctx, e, a)
	case model.OpCommit:
		subject, err = judge.Staged(ctx, e)
	default:
		subject, _, err = judge.Proposed(ctx, e, state, "", "")
	}
	if err != nil {
		return v, err
	}
	return verdictOn(judge.Gather(ctx, e, state, subject))
}

func verdictOn(c *judge.Case, err error) (model.Verdict, error) {
	if err != nil {
		return model.Verdict{}, err
	}
	return c.Verdict(), nil
}

// foreseePush judges HEAD, as pushed to its branch's own name.
func foreseePush(ctx context.Context, e *env.Env, state *gitstore.Snapshot) (v model.Verdict, err error) {
	head, err := judge.Commit(ctx, e, "HEAD")
	if err != nil {
		return v, err
	}
	branch, err := e.Repo.Branch(ctx)
	if err != nil {
		return v, err
	}
	old, err := judge.PushedTip(ctx, e, branch)
	if err != nil {
		return v, err
	}
	return judge.Push(ctx, e, state, judge.RefUpdate{Remote: e.PushRemote(ctx, branch), Ref: "refs/heads/" + cmp.Or(branch, "HEAD"), Old: old, New: head})
}

func foreseeCompletion(ctx context.Context, e *env.Env, a *model.Attestation) (v model.Verdict, err error) {
	state, work, err := tasks.LoadWork(ctx, e, tasks.Ref{ID: string(a.Task)})
	if err != nil {
		return v, err
	}
	if a.Task = work.Task.ID; work.Task.Landed != nil {
		return model.Verdict{Allowed: true}, nil
	}
	if a.Op == model.OpFinish {
		return verdictOn(tasks.Appraise(ctx, e, state, work))
	}
	base, err := e.Base(ctx)
	if err != nil {
		return v, err
	}
	if err := checkLandable(ctx, e, state, work, base); err != nil {
		return v, err
	}
	merged, err := merge(ctx, e, state, work, base)
	if err != nil {
		return v, err
	}
	return verdictOn(judge.Gather(ctx, e, state, judge.Subject{Moment: model.AtCompletion, Commit: merged}))
}

func decisionInterlock(ctx context.Context, e *env.Env, state *gitstore.Snapshot, a model.Attestation, paths []string) (*model.Interlock, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	policy, err := e.Policy(ctx)
	if err != nil {
		return nil, err
	}
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	wanted := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !policy.DecisionPaths.Reaches(path) })
	nodes, err := state.Decisions(ctx, asPatterns(wanted))
	if err != nil {
		return nil, err
	}
	return model.DecisionFacts{Actor: a.By, Task: a.Task, Paths: paths, Wanted: policy.DecisionPaths, Nodes: nodes}.Interlock(), nil
}
