package judge

import (
	"context"
	"fmt"
	"slices"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/model"
)

// Bounds on the search of the base's history for one task. Past them a task
// stays unlanded, which keeps its branch and holds its dependents back.
const (
	maxCandidates = 500
	maxMergeTests = 25
	maxPathspecs  = 100
	maxSeries     = 30 // commits in a rebased branch that this clone never had
)

// seriesSeconds is how far apart one rebase may have written its commits.
const seriesSeconds = 60

// Landing returns a commit of the base that holds a unit's change at the given
// commit, by merge, rebase or squash. It returns "" when none is known to.
func Landing(ctx context.Context, e *env.Env, base model.OID, unit model.Unit, commit model.OID) (model.OID, error) {
	return newSeeker(e, base).landing(ctx, unit, commit)
}

// A seeker looks for landings in one base.
type seeker struct {
	*env.Env
	base model.OID
	// past is an earlier base in which the change was not found, or "". Only what has come since is tried.
	past model.OID

	// These are worked out once, however many tasks are looked for.
	since   map[model.OID][]model.OID
	patches map[gitstore.Step]model.OID
}

func newSeeker(e *env.Env, base model.OID) seeker {
	return seeker{Env: e, base: base, since: map[model.OID][]model.OID{}, patches: map[gitstore.Step]model.OID{}}
}

// after returns a seeker that goes on from an earlier base, if this clone still has that.
func (s seeker) after(ctx context.Context, past model.OID) seeker {
	if _, known := s.since[past]; !known && past.Valid() {
		if commits, err := s.Store.Since(ctx, past, s.base, true); err == nil {
			s.since[past] = commits
		}
	}
	if _, known := s.since[past]; known {
		s.past = past
	}
	return s
}

func (s seeker) tried(commit model.OID) bool {
	return s.past != "" && !slices.Contains(s.since[s.past], commit)
}

func (s seeker) landing(ctx context.Context, unit model.Unit, commit model.OID) (model.OID, error) {
	here, err := s.Store.ResolveCommit(ctx, string(commit))
	if err != nil {
		return "", err
	}
	if here != "" {
		if holder, err := s.landingOfBranch(ctx, unit, here); holder != "" || err != nil {
			return holder, err
		}
	}
	if unit.Submitted == nil || unit.Submitted.Commit != commit {
		return "", nil
	}
	if here == "" {
		return s.landingByPatch(ctx, *unit.Submitted, maxSeries)
	}
	holder, err := s.landingByPatch(ctx, *unit.Submitted, 1)
	if holder == "" || err != nil {
		return "", err
	}
	// A patch id is blind to position and white space, so a merge has the last word.
	return s.firstHolder(ctx, []model.OID{holder}, here)
}

// landingOfBranch also tries what a review added to the branch before it was squashed.
func (s seeker) landingOfBranch(ctx context.Context, unit model.Unit, commit model.OID) (model.OID, error) {
	if holder, err := s.landingOf(ctx, commit); holder != "" || err != nil {
		return holder, err
	}
	local, err := Tip(ctx, s.Env, unit)
	if err != nil {
		return "", err
	}
	pushed, err := PushedTip(ctx, s.Env, unit.Branch)
	if err != nil {
		return "", err
	}
	for _, tip := range slices.Compact([]model.OID{local, pushed}) {
		if grown, _ := s.Store.Holds(ctx, tip, commit); grown && tip != commit {
			if holder, err := s.landingOf(ctx, tip); holder != "" || err != nil {
				return holder, err
			}
		}
	}
	return "", nil
}

// landingOf looks for a commit of the base to which merging this one adds nothing.
func (s seeker) landingOf(ctx context.Context, commit model.OID) (model.OID, error) {
	fork, err := s.Store.MergeBase(ctx, commit, s.base)
	if err != nil || fork == "" || fork == s.base && fork != commit {
		return "", err
	}
	if fork == commit {
		return s.base, nil
	}
	tree, err := s.Store.TreeOf(ctx, commit)
	if err != nil {
		return "", err
	}
	change, err := changeSince(ctx, s.Env, fork, tree)
	if err != nil || len(change) == 0 {
		return "", err
	}
	args := []string{"--first-parent", "--reverse", string(s.base), "^" + string(fork), "--"}
	for _, file := range change[:min(len(change), maxPathspecs)] {
		args = append(args, file.Path)
	}
	candidates, err := s.Store.RevList(ctx, args...)
	if err != nil || len(candidates) == 0 {
		return "", err
	}
	candidates = slices.DeleteFunc(candidates, s.tried)
	return s.firstHolder(ctx, slices.Compact(append(candidates[:min(len(candidates), maxMergeTests)], s.base)), commit)
}

func (s seeker) firstHolder(ctx context.Context, candidates []model.OID, commit model.OID) (model.OID, error) {
	for _, candidate := range candidates {
		merged, _, err := s.Store.MergeTree(ctx, candidate, commit)
		if err != nil {
			return "", err
		}
		if own, err := s.Store.TreeOf(ctx, candidate); merged == own || err != nil {
			return candidate, err
		}
	}
	return "", nil
}

// landingByPatch knows a change by what was recorded of it, for a clone that never
// had it: as one commit of the base, or as a series of up to longest.
func (s seeker) landingByPatch(ctx context.Context, submitted model.Submission, longest int) (model.OID, error) {
	if from, err := s.Store.ResolveCommit(ctx, string(submitted.From)); from == "" || from == s.base || err != nil {
		return "", err
	}
	line, err := s.firstParents(ctx, submitted.From)
	if err != nil {
		return "", err
	}
	for _, step := range line {
		if tree, err := s.Store.TreeOf(ctx, step.To); tree == submitted.Tree || err != nil {
			return step.To, err
		}
	}
	for length := 1; length <= longest && submitted.Patch != ""; length++ {
		var steps []gitstore.Step
		for i := 0; i+length <= len(line); i++ {
			if first, last := line[i], line[i+length-1]; last.seconds-first.seconds <= seriesSeconds && !s.tried(last.To) {
				steps = append(steps, gitstore.Step{From: first.From, To: last.To})
			}
		}
		if len(steps) == 0 {
			break
		}
		if err := s.learnPatches(ctx, steps); err != nil {
			return "", err
		}
		if i := slices.IndexFunc(steps, func(step gitstore.Step) bool { return s.patches[step] == submitted.Patch }); i >= 0 {
			return steps[i].To, nil
		}
	}
	return "", nil
}

func (s seeker) learnPatches(ctx context.Context, steps []gitstore.Step) error {
	steps = slices.DeleteFunc(slices.Clone(steps), func(step gitstore.Step) bool { _, known := s.patches[step]; return known })
	if len(steps) == 0 {
		return nil
	}
	patches, err := s.Store.PatchIDs(ctx, steps)
	for _, step := range steps {
		s.patches[step] = patches[step.To]
	}
	return err
}

type timedStep struct {
	gitstore.Step
	seconds int64 // when To was committed
}

// firstParents returns the steps by which the base has moved since a commit, oldest first.
func (s seeker) firstParents(ctx context.Context, since model.OID) ([]timedStep, error) {
	lines, err := s.Repo.Git("rev-list", "--first-parent", "--reverse", "--timestamp", "--parents", string(s.base), "^"+string(since)).Lines(ctx)
	var steps []timedStep
	for _, line := range lines[:min(len(lines), maxCandidates)] {
		var step timedStep
		if _, root := fmt.Sscan(line, &step.seconds, &step.To, &step.From); root == nil {
			steps = append(steps, step)
		}
	}
	return steps, err
}
