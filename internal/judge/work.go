package judge

import (
	"context"
	"os"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/model"
	"git-decapod/workspaces"
)

// Work is the task that a subject is meant to complete.
type Work struct {
	model.Ticket
	Unit      model.Unit
	Workspace string   // where its branch is checked out, if it is
	Dirty     []string // what is uncommitted there
	Unbound   bool     // its branch is only the one checked out here: no record says so yet
}

// LoadWork reads a task and its unit. Without a unit, the branch is empty.
func LoadWork(ctx context.Context, state *gitstore.Snapshot, id model.ID) (*Work, error) {
	ticket, err := state.Ticket(ctx, id)
	if err != nil {
		return nil, err
	}
	work := &Work{Ticket: ticket, Unit: model.Unit{Task: id}}
	unit, err := state.Unit(ctx, id)
	if unit != nil {
		work.Unit = *unit
	}
	return work, err
}

// CurrentWork returns the work that is going on where the operation runs, or nil.
func CurrentWork(ctx context.Context, e *env.Env, state *gitstore.Snapshot) (*Work, error) {
	id, err := e.CurrentTask(ctx, state)
	if id == "" || err != nil {
		return nil, err
	}
	work, err := LoadWork(ctx, state, id)
	if err != nil || !work.Task.Blocks() {
		return nil, err
	}
	if e.Workspace != nil {
		// After a takeover the unit names the new holder's branch, which is not the work here.
		work.Unit.Branch = e.Workspace.Branch
	}
	return work, nil
}

// WorkUnit gathers the facts about a work unit at the tip of its branch.
func WorkUnit(ctx context.Context, e *env.Env, state *gitstore.Snapshot, work *Work, against *Against) (*Case, error) {
	tip, err := Tip(ctx, e, work.Unit)
	if err != nil {
		return nil, err
	}
	if id := work.Task.ID.Short(); tip == "" {
		return nil, model.ExitRefused.Errorf("no_work", "task %s has no branch here, so there is nothing to verify", id).WithFix("git decapod start %s", id)
	}
	if err := work.inspect(ctx, e, tip); err != nil {
		return nil, err
	}
	return Gather(ctx, e, state, Subject{Moment: model.AtCompletion, Commit: tip, Against: against, Work: work})
}

// Tip returns the newest commit of a unit that this clone has, or "".
func Tip(ctx context.Context, e *env.Env, unit model.Unit) (model.OID, error) {
	if unit.Branch == "" {
		return "", nil
	}
	if tip, err := e.Store.ResolveCommit(ctx, "refs/heads/"+unit.Branch); tip != "" || err != nil {
		return tip, err
	}
	if tip, err := PushedTip(ctx, e, unit.Branch); tip != "" || err != nil || unit.Submitted == nil {
		return tip, err
	}
	return e.Store.ResolveCommit(ctx, string(unit.Submitted.Commit))
}

// PushedTip returns a branch as its remote was last seen to have it, or "".
func PushedTip(ctx context.Context, e *env.Env, branch string) (model.OID, error) {
	remote := e.PushRemote(ctx, branch)
	if remote == "" || branch == "" {
		return "", nil
	}
	return e.Store.Resolve(ctx, gitstore.Branch{Remote: remote, Name: branch}.Tracking())
}

// FetchBranch brings a unit's branch, which another clone may have pushed.
func FetchBranch(ctx context.Context, e *env.Env, unit model.Unit) error {
	remote := e.PushRemote(ctx, unit.Branch)
	if remote == "" || unit.Branch == "" || e.Offline {
		return nil
	}
	return e.Store.FetchBranch(ctx, gitstore.Branch{Remote: remote, Name: unit.Branch})
}

// inspect looks for work that the branch's tip does not have.
func (w *Work) inspect(ctx context.Context, e *env.Env, tip model.OID) (err error) {
	if here := e.Workspace; here != nil && here.Branch == w.Unit.Branch {
		if head, err := e.Store.Resolve(ctx, "HEAD"); err != nil {
			return err
		} else if head != tip {
			return model.ExitRefused.Errorf("off_branch", "the workspace is not on its task's branch, %s, which is what gets judged", here.Branch).
				WithFix("%s; a rebase that is under way has to be finished first", wayBack(ctx, e, here.Branch, tip, head))
		}
		w.Workspace = here.Path
	} else if w.Workspace, err = CheckoutOf(ctx, e, w.Unit.Branch); err != nil || w.Workspace == "" {
		return err
	}
	w.Dirty, err = workspaces.Dirty(ctx, e.Repo.In(w.Workspace))
	return err
}

// wayBack returns to a branch with the commits of both it and the checkout.
func wayBack(ctx context.Context, e *env.Env, branch string, tip, head model.OID) string {
	back := "git switch " + model.ShellWord(branch)
	if held, _ := e.Store.Holds(ctx, tip, head); held || head == "" {
		return back
	}
	return back + " && git merge --no-edit " + head.Short()
}

// CheckoutOf returns the directory in which a branch is checked out, or "".
func CheckoutOf(ctx context.Context, e *env.Env, branch string) (string, error) {
	all, err := e.Repo.Worktrees(ctx)
	for _, worktree := range all {
		if worktree.Branch == branch && present(worktree.Path) {
			return worktree.Path, nil
		}
	}
	return "", err
}

// measureWork narrows the change to the task's own. The rules stay those of the base.
func (c *Case) measureWork(ctx context.Context, e *env.Env, state *gitstore.Snapshot, s Subject) error {
	var err error
	if c.From, err = ownStart(ctx, e, state, s, c.From); err != nil {
		return err
	}
	if c.Facts.Work, err = c.planWork(ctx, e, s.Work, c.From, c.Head, c.Facts.Tree); err != nil {
		return err
	}
	whole := c.Facts.Change
	c.Facts.Change, c.Facts.CarriesCode = c.Facts.Work.Change, len(whole) > 0 && !whole.PolicyOnly()
	return nil
}

// ownStart returns where a task's own change starts, given where its branch leaves the base.
func ownStart(ctx context.Context, e *env.Env, state *gitstore.Snapshot, s Subject, from model.OID) (model.OID, error) {
	if s.Commit != "" && from == s.Commit {
		if submitted := s.Work.Unit.Submitted; submitted != nil && submitted.Commit == s.Commit {
			return submitted.From, nil
		}
		var err error
		if from, err = mergedFrom(ctx, e, state, s); err != nil {
			return "", err
		}
	}
	fork, err := StackFork(ctx, e, state, s.Work.Unit, s.Heads...)
	if err != nil {
		return "", err
	}
	// Once the branch has been rebased past the one below it, the base is the nearer start.
	if stacked, err := e.Store.Holds(ctx, fork, from); !stacked {
		return from, err
	}
	return fork, nil
}

// StackFork returns where a stacked unit's commits leave those of the task below it, or "".
func StackFork(ctx context.Context, e *env.Env, state *gitstore.Snapshot, unit model.Unit, heads ...model.OID) (model.OID, error) {
	if unit.On == "" {
		return "", nil
	}
	below, err := state.Unit(ctx, unit.On)
	if err != nil || below == nil {
		return "", err
	}
	tip, err := Tip(ctx, e, *below)
	if err != nil || tip == "" {
		return "", err
	}
	return e.Store.MergeBase(ctx, tip, heads...)
}

// Recorded judges a closed task by the evidence that it was submitted with. Its
// branch may be long gone, but the runs are looked up afresh.
func Recorded(ctx context.Context, state *gitstore.Snapshot, work *Work) (*Case, error) {
	c := &Case{Facts: model.Facts{Moment: model.AtCompletion, Work: &model.WorkFacts{Task: work.Task.ID, Recorded: true}}}
	if submitted := work.Unit.Submitted; submitted != nil && submitted.Commit == work.Task.Closed.Commit && work.Task.Closed.Basis == model.BasisProof {
		c.Facts.Commit, c.Facts.Tree = submitted.Commit, submitted.Tree
		c.Facts.Gates = make([]model.GateFacts, len(submitted.Gates))
		for i, evidence := range submitted.Gates {
			c.Facts.Gates[i] = model.GateFacts{Gate: model.Gate{Name: evidence.Name, Required: true}, Key: evidence.Key}
			c.Trials = append(c.Trials, Trial{Facts: &c.Facts.Gates[i]})
		}
	}
	return c, c.Reread(ctx, state)
}

func present(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
