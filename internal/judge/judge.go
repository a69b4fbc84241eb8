// Package judge gathers the facts about a change, from git and the state, and
// asks the model for the verdict. It runs no gate and takes nobody's word.
package judge

import (
	"context"
	"slices"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/model"
)

// Subject is what is to be judged.
type Subject struct {
	Moment model.Moment
	Commit model.OID
	// Tree is set instead of Commit for a working tree or a staged one, and
	// Heads are then the commits that it would follow.
	Tree  model.OID
	Heads []model.OID
	// Against replaces the default base.
	Against *Against

	AgentOnProtected string
	Push             *model.PushFacts
	Work             *Work
	// ForRunner asks which runs a runner still has to make and sign, at any moment.
	ForRunner bool
}

// Against is a base other than the default one.
type Against struct {
	Name   string
	Commit model.OID // empty for a branch that does not exist yet
}

// Case is a subject with its facts.
type Case struct {
	Facts   model.Facts
	Rules   env.Rules // those whose gates judge it
	InForce env.Rules // those that say who may approve and sign: the base's
	// From is where its own change starts, and Head the commit that it is or would follow.
	From, Head model.OID
	Trials     []Trial

	base  model.OID
	state *gitstore.Snapshot // as it was when the facts were gathered
}

// Gather finds the facts about a subject.
func Gather(ctx context.Context, e *env.Env, state *gitstore.Snapshot, s Subject) (*Case, error) {
	c := &Case{state: state, Facts: model.Facts{Moment: s.Moment, Commit: s.Commit, Tree: s.Tree, AgentOnProtected: s.AgentOnProtected, Push: s.Push}}
	if push := s.Push; push != nil && !push.NeedsProof() && (push.Deletion || push.Protected) {
		return c, nil
	}
	var err error
	if s.Commit != "" {
		s.Heads = []model.OID{s.Commit}
		if c.Facts.Tree, err = e.Store.TreeOf(ctx, s.Commit); err != nil {
			return nil, err
		}
	}
	if len(s.Heads) > 0 {
		c.Head = s.Heads[0]
	}
	own, err := c.measure(ctx, e, s)
	if err != nil {
		return nil, err
	}
	if err := c.govern(ctx, e, s); err != nil {
		return nil, err
	}
	if err := c.inspect(ctx, e, s); err != nil {
		return nil, err
	}
	if err := c.plan(ctx, e, own); err != nil {
		return nil, err
	}
	if err := c.Reread(ctx, state); err != nil {
		return nil, err
	}
	planned := len(c.Trials)
	if s.Work != nil {
		err = c.measureWork(ctx, e, state, s)
	} else if s.Commit != "" && (s.Push == nil || s.Moment == model.AtCompletion) {
		err = c.findHeld(ctx, e, state, s)
	}
	if err != nil {
		return nil, err
	}
	if err := c.read(ctx, state, c.Trials[planned:]); err != nil {
		return nil, err
	}
	return c, c.readApprovals(ctx, state, c.Facts.ApprovalKeys())
}

// govern loads who has a say: from the base, or from the default branch where the base has no policy.
func (c *Case) govern(ctx context.Context, e *env.Env, s Subject) (err error) {
	if c.InForce, err = e.InForceAt(ctx, c.base); err == nil && c.InForce.Dir == "" {
		var usual env.Base
		if usual, err = e.Base(ctx); err == nil {
			c.InForce, err = e.InForceAt(ctx, usual.Commit)
		}
	}
	c.Facts.Policy, c.Facts.SignersListed = c.InForce.Policy, c.InForce.SignersListed
	// A task can be done before CI has run. And a policy whose runners are gone must still be mendable.
	protected := s.Moment == model.AtCompletion && s.Work == nil && !c.Facts.Adopting && !c.Facts.Change.PolicyOnly()
	c.Facts.NeedsRunner = len(c.InForce.Runners) > 0 && (protected || s.ForRunner)
	return err
}

// plan lists the gates: those of the rules, and those that the change adds to them or makes required.
func (c *Case) plan(ctx context.Context, e *env.Env, own env.Rules) error {
	promoted := func(gate model.Gate) bool {
		return !gate.Required && slices.ContainsFunc(own.Gates, func(mine model.Gate) bool { return mine.Name == gate.Name && mine.Required })
	}
	for _, rules := range []env.Rules{c.Rules, own} {
		wanted := slices.DeleteFunc(slices.Clone(rules.Gates), func(gate model.Gate) bool {
			return c.Facts.Moment == model.AtCommit && gate.Stage != model.StageCommit || promoted(gate) ||
				slices.ContainsFunc(c.Trials, func(known Trial) bool { return known.Facts.Gate.Name == gate.Name })
		})
		if len(wanted) == 0 {
			continue
		}
		bench, err := Bench{Head: c.Head, Setup: rules.Setup, Limits: c.limits()}.On(ctx, e, c.Facts.Tree, "")
		if err != nil {
			return err
		}
		for _, gate := range wanted {
			trial, err := bench.Try(ctx, e, gate)
			if err != nil {
				return err
			}
			c.Trials = append(c.Trials, trial)
		}
	}
	c.Facts.Gates = make([]model.GateFacts, len(c.Trials))
	for i, trial := range c.Trials {
		c.Facts.Gates[i], c.Trials[i].Facts = *trial.Facts, &c.Facts.Gates[i]
	}
	return nil
}

// Reread takes the recorded runs from another snapshot of the state.
func (c *Case) Reread(ctx context.Context, state *gitstore.Snapshot) error {
	return c.read(ctx, state, c.Trials)
}

func (c *Case) read(ctx context.Context, state *gitstore.Snapshot, trials []Trial) error {
	for _, trial := range trials {
		if err := c.borrowImage(ctx, state, trial); err != nil {
			return err
		}
		if err := trial.Read(ctx, state); err != nil {
			return err
		}
		trial.Facts.Signers = c.signers(trial.Facts.Runs)
	}
	return nil
}

// signers says who signed each run, where that matters.
func (c *Case) signers(runs []model.Run) map[model.ID][]string {
	if !c.Facts.NeedsRunner {
		return nil
	}
	signers := map[model.ID][]string{}
	for _, run := range runs {
		signers[run.ID] = c.InForce.Signers.Of(run.Statement(), run.Signature)
	}
	return signers
}

// readApprovals costs nothing for a change that has nothing to approve.
func (c *Case) readApprovals(ctx context.Context, state *gitstore.Snapshot, wanted []model.Key) error {
	var keys []string
	for _, key := range wanted {
		keys = append(keys, string(key))
	}
	approvals, err := state.FindLinked[model.Approval](ctx, model.KindApproval, model.LinkFinding, keys)
	for _, approval := range approvals {
		signers := c.InForce.Signers.Of(approval.Statement(), approval.Signature)
		c.Facts.Approvals = append(c.Facts.Approvals, model.Signed[model.Approval]{Record: approval, Signers: signers})
	}
	return err
}

// Approved reports which of some keys have an approval that counts by the base's rules.
func Approved(ctx context.Context, e *env.Env, state *gitstore.Snapshot, keys []model.Key) (map[model.Key]bool, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	rules, err := e.InForce(ctx)
	if err != nil {
		return nil, err
	}
	c := &Case{InForce: rules, Facts: model.Facts{Policy: rules.Policy, SignersListed: rules.SignersListed}}
	err = c.readApprovals(ctx, state, keys)
	approved := map[model.Key]bool{}
	for _, key := range keys {
		approved[key] = c.Facts.Approved(key)
	}
	return approved, err
}

// Verdict decides the case.
func (c *Case) Verdict() model.Verdict { return model.Decide(c.Facts) }

// VerdictAt decides the same facts for another moment.
func (c *Case) VerdictAt(moment model.Moment) model.Verdict {
	facts := c.Facts
	facts.Moment = moment
	return model.Decide(facts)
}
