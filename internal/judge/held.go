package judge

import (
	"context"
	"maps"
	"slices"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/model"
)

// survey finds the work units whose commits a change holds, so that going
// round `finish` spares a task none of its checks.
type survey struct {
	*Case
	e     *env.Env
	state *gitstore.Snapshot
	s     Subject

	commits   []model.OID // the change's, newest first
	uncovered map[model.OID]bool
	judged    map[model.ID]bool
}

func (c *Case) findHeld(ctx context.Context, e *env.Env, state *gitstore.Snapshot, s Subject) error {
	if c.From == s.Commit || c.From == "" && c.Facts.Adopting {
		return nil
	}
	v := survey{Case: c, e: e, state: state, s: s, uncovered: map[model.OID]bool{}, judged: map[model.ID]bool{}}
	var err error
	if v.commits, err = v.between(ctx, c.base, s.Commit); err != nil {
		return err
	}
	for _, commit := range v.commits {
		if own, err := v.ownWork(ctx, commit); err != nil {
			return err
		} else if own {
			v.uncovered[commit] = true
		}
	}
	// The newest evidence of a task comes first: its branch, what it handed in, a squash of that, a run made for it.
	for _, find := range []func(context.Context) error{v.byBranch, v.bySubmission, v.bySquash, v.byRun} {
		if err := find(ctx); err != nil {
			return err
		}
	}
	c.Facts.Uncovered = slices.DeleteFunc(v.commits, func(commit model.OID) bool { return !v.uncovered[commit] })
	return nil
}

// ownWork reports whether a commit brings anything of its own. A merge does when it is not what
// git makes of its parents, which is worth finding out only where every change needs a task.
func (v survey) ownWork(ctx context.Context, commit model.OID) (bool, error) {
	parents, err := v.e.Store.Parents(ctx, commit)
	if err != nil || len(parents) < 2 || !v.Facts.Policy.RequireWorkUnit {
		return len(parents) < 2, err
	}
	if fork, err := v.e.Store.MergeBase(ctx, parents[0], parents[1]); fork == "" || len(parents) > 2 {
		return true, err
	}
	merged, _, err := v.e.Store.MergeTree(ctx, parents[0], parents[1])
	if err != nil {
		return false, err
	}
	tree, err := v.e.Store.TreeOf(ctx, commit)
	return tree != merged, err
}

func (v survey) between(ctx context.Context, from, to model.OID) ([]model.OID, error) {
	if from == "" {
		return v.e.Store.RevList(ctx, string(to))
	}
	return v.e.Store.RevList(ctx, string(to), "^"+string(from))
}

func (v survey) byBranch(ctx context.Context) error {
	refs, err := v.e.Repo.Git("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes").Lines(ctx)
	if err != nil {
		return err
	}
	position := map[model.OID]int{}
	for i, commit := range v.commits {
		position[commit] = i
	}
	tips := map[string]model.OID{}
	for _, line := range refs {
		id, ref, _ := strings.Cut(line, " ")
		branch, local := strings.CutPrefix(ref, "refs/heads/")
		if !local {
			_, branch, _ = strings.Cut(strings.TrimPrefix(ref, "refs/remotes/"), "/")
		}
		if i, held := position[model.OID(id)]; held && (tips[branch] == "" || i < position[tips[branch]]) {
			tips[branch] = model.OID(id)
		}
	}
	return v.each(ctx, model.LinkBranch, slices.Collect(maps.Keys(tips)), func(work *Work) error {
		tip := tips[work.Unit.Branch]
		// A stale copy of the branch is not its newest evidence, and a landed task's branch name is free.
		if submitted := work.Unit.Submitted; submitted != nil {
			if i, held := position[submitted.Commit]; held && i < position[tip] {
				return nil
			}
		}
		if !work.Task.Blocks() || tip == work.Unit.Began {
			return nil
		}
		return v.judge(ctx, work, tip)
	})
}

func (v survey) bySubmission(ctx context.Context) error {
	return v.each(ctx, model.LinkContent, texts(v.commits), func(work *Work) error { return v.judge(ctx, work, work.Unit.Submitted.Commit) })
}

// bySquash knows a change by its patch id: in one commit, or rebased into all of them.
func (v survey) bySquash(ctx context.Context) error {
	if len(v.uncovered) == 0 || v.From == "" {
		return nil
	}
	var singles []gitstore.Step
	for commit := range v.uncovered {
		if parents, _ := v.e.Store.Parents(ctx, commit); len(parents) == 1 {
			singles = append(singles, gitstore.Step{From: parents[0], To: commit})
		}
	}
	if err := v.byPatch(ctx, singles); err != nil || len(v.uncovered) < 2 {
		return err
	}
	return v.byPatch(ctx, []gitstore.Step{{From: v.From, To: v.s.Commit}})
}

func (v survey) byPatch(ctx context.Context, steps []gitstore.Step) error {
	patches, err := v.e.Store.PatchIDs(ctx, steps)
	if err != nil {
		return err
	}
	return v.each(ctx, model.LinkContent, texts(slices.Collect(maps.Values(patches))), func(work *Work) error {
		i := slices.IndexFunc(steps, func(step gitstore.Step) bool { return patches[step.To] == work.Unit.Submitted.Patch })
		if i < 0 {
			return nil
		}
		return v.judgeSquash(ctx, work, steps[i])
	})
}

// byRun finds a task that was never handed in, where its branch is not to be seen, as in CI.
func (v survey) byRun(ctx context.Context) error {
	for _, gate := range v.Facts.Gates {
		for _, run := range gate.Runs {
			if len(v.uncovered) == 0 || run.Task == "" || run.Tree != v.Facts.Tree || run.Variant != "" {
				continue
			}
			work, err := v.load(ctx, run.Task)
			if err == nil && work != nil && work.Task.Blocks() {
				err = v.judge(ctx, work, v.s.Commit)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// each visits the tasks, not yet judged, whose units have one of the values under a link.
func (v survey) each(ctx context.Context, link string, values []string, visit func(*Work) error) error {
	units, err := v.state.FindLinked[model.Unit](ctx, model.KindUnit, link, values)
	for _, unit := range units {
		work, err := v.load(ctx, unit.Task)
		if err == nil && work != nil {
			work.Unit = unit
			err = visit(work)
		}
		if err != nil {
			return err
		}
	}
	return err
}

// load returns nil for a task that is already judged, or that vouches for nothing.
func (v survey) load(ctx context.Context, id model.ID) (*Work, error) {
	if v.judged[id] {
		return nil, nil
	}
	work, err := LoadWork(ctx, v.state, id)
	if model.HasCode(err, gitstore.CodeNotFound) || err == nil && work.Task.State() == model.StateArchived {
		return nil, nil
	}
	return work, err
}

func (v survey) judge(ctx context.Context, work *Work, commit model.OID) error {
	from, err := v.start(ctx, work, commit)
	if err != nil {
		return err
	}
	_, err = v.judgeStep(ctx, work, gitstore.Step{From: from, To: commit})
	return err
}

// start takes a submission's word for where its change starts. Whatever that
// leaves out is not covered by the task, and is judged as any commit without one.
func (v survey) start(ctx context.Context, work *Work, commit model.OID) (model.OID, error) {
	fork, err := forkPoint(ctx, v.e, v.base, []model.OID{commit})
	if err != nil {
		return "", err
	}
	if submitted := work.Unit.Submitted; submitted != nil && submitted.Commit == commit && slices.Contains(v.commits, submitted.From) {
		if inside, err := v.e.Store.Holds(ctx, commit, submitted.From); inside || err != nil {
			return submitted.From, err
		}
	}
	return ownStart(ctx, v.e, v.state, Subject{Commit: commit, Heads: []model.OID{commit}, Against: v.s.Against, Work: work}, fork)
}

func (v survey) judgeStep(ctx context.Context, work *Work, step gitstore.Step) (*model.WorkFacts, error) {
	tree, err := v.e.Store.TreeOf(ctx, step.To)
	if err != nil {
		return nil, err
	}
	facts, err := v.planWork(ctx, v.e, work, step.From, step.To, tree)
	if err != nil {
		return nil, err
	}
	return facts, v.hold(ctx, facts, step)
}

// judgeSquash judges the squash itself, since a closure is only a record's word. A check may
// not run in every clone, so for a done task the run that it was handed in with can stand in.
func (v survey) judgeSquash(ctx context.Context, work *Work, step gitstore.Step) error {
	facts, err := v.judgeStep(ctx, work, step)
	if err != nil || facts.Empty {
		return err
	}
	facts.Patch = work.Unit.Submitted.Patch
	for i, check := range facts.Checks {
		for _, evidence := range work.Unit.Submitted.Gates {
			if work.Task.Closed != nil && evidence.Name == check.With.Gate.Name && evidence.Key != check.With.Key {
				facts.Checks[i].Submitted = &model.GateFacts{Gate: check.With.Gate, Key: evidence.Key}
				v.Trials = append(v.Trials, Trial{Facts: facts.Checks[i].Submitted, Work: facts})
			}
		}
	}
	return nil
}

func (v survey) hold(ctx context.Context, facts *model.WorkFacts, step gitstore.Step) error {
	// A task that has only been started on these commits has no part in them.
	if facts.Empty {
		v.Trials = slices.DeleteFunc(v.Trials, func(t Trial) bool { return t.Work == facts })
		return nil
	}
	v.judged[facts.Task], v.Facts.Held = true, append(v.Facts.Held, facts)
	covered, err := v.between(ctx, step.From, step.To)
	for _, commit := range covered {
		delete(v.uncovered, commit)
	}
	return err
}

func texts(ids []model.OID) []string {
	all := make([]string, len(ids))
	for i, id := range ids {
		all[i] = string(id)
	}
	return all
}
