package judge

import (
	"context"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/model"
)

// measure finds the change and the rules that judge it, and returns the tree's own rules.
func (c *Case) measure(ctx context.Context, e *env.Env, s Subject) (own env.Rules, err error) {
	against, err := against(ctx, e, s)
	if err != nil {
		return own, err
	}
	if c.Facts.Base = against.Name; s.Against != nil && against.Commit != "" {
		usual, _ := e.Base(ctx)
		c.Facts.ExplicitBase = usual.Commit != against.Commit
	}
	c.base = against.Commit
	if c.From, err = forkPoint(ctx, e, against.Commit, s.Heads); err != nil {
		return own, err
	}
	if c.Facts.Change, err = changeSince(ctx, e, c.From, c.Facts.Tree); err != nil {
		return own, err
	}
	if own, err = e.RulesIn(ctx, c.Facts.Tree); err != nil {
		return own, err
	}
	if err := c.chooseRules(ctx, e, against.Commit, own); err != nil {
		return own, err
	}
	if own.Dir == c.Rules.Dir {
		c.Facts.BrokenPolicy = own.Broken()
		if c.Facts.Adopting {
			c.Facts.BrokenPolicy, c.Facts.BrokenByTip = nil, own.Broken()
		}
		return own, nil
	}
	atFork, err := e.PolicyDirAt(ctx, c.From)
	if err != nil || own.Dir == atFork {
		// The change leaves the policy alone: its copy is merely older, and adds nothing.
		c.Facts.BrokenPolicy = c.Rules.Broken()
		return env.Rules{}, err
	}
	c.Facts.BrokenByTip = own.Broken()
	if c.Facts.Change.PolicyOnly() {
		c.Rules.Proofs = own.Proofs
	} else {
		c.Facts.BrokenPolicy = c.Rules.Broken()
	}
	return own, nil
}

func against(ctx context.Context, e *env.Env, s Subject) (Against, error) {
	if s.Against != nil {
		return *s.Against, nil
	}
	base, err := e.Base(ctx)
	return Against{Name: base.Name, Commit: base.Commit}, err
}

// chooseRules never lets a change pick its judge. Starting from where no policy
// could prove anything gets it the base's, and only a project without one gets its own.
func (c *Case) chooseRules(ctx context.Context, e *env.Env, base model.OID, own env.Rules) error {
	current, err := e.RulesAt(ctx, base)
	if err != nil {
		return err
	}
	if current.Dir != "" {
		if c.Rules, err = e.RulesAt(ctx, c.From); err != nil {
			return err
		}
		landed := c.Facts.Commit != "" && c.From == c.Facts.Commit
		c.Facts.PolicyMoved = c.Rules.Dir != current.Dir && !landed
		if !c.Rules.CanProve() {
			c.Rules = current
		}
		return nil
	}
	fallback, err := e.Base(ctx)
	if err != nil {
		return err
	}
	// Once the remote has a policy, an old release branch without one is no new project.
	c.Facts.Adopting = !fallback.Governed || fallback.Local()
	if fallback.Governed {
		c.Rules, err = e.RulesAt(ctx, fallback.Commit)
		return err
	}
	c.Facts.NoPolicy = own.Dir == ""
	if c.Rules = own; own.Dir != "" && c.Facts.Moment != model.AtCommit {
		e.Notef("%s has no %s/ yet, so the change is judged by its own", fallback.Branch, model.PolicyDir)
	}
	return nil
}

// forkPoint returns the merge base, or "" when there is no shared history.
func forkPoint(ctx context.Context, e *env.Env, base model.OID, heads []model.OID) (model.OID, error) {
	if base == "" || len(heads) == 0 {
		return "", nil
	}
	fork, err := e.Store.MergeBase(ctx, base, heads...)
	if err != nil || fork != "" || !e.Repo.Shallow {
		return fork, err
	}
	if err := Deepen(ctx, e); err != nil {
		return "", err
	}
	return e.Store.MergeBase(ctx, base, heads...)
}

// Deepen fetches the history that a shallow clone lacks, or fails as "can't tell".
func Deepen(ctx context.Context, e *env.Env) error {
	base, err := e.Base(ctx)
	if err != nil {
		return err
	}
	cantTell := model.ExitFailed.Errorf("shallow_history", "can't tell where the change starts: this clone's history is shallow")
	if base.Remote == "" || e.Offline {
		return cantTell.WithFix("git fetch --unshallow")
	}
	e.Notef("fetching the history that this shallow clone lacks")
	if err := e.Store.Deepen(ctx, gitstore.Branch{Remote: base.Remote, Name: base.Branch}); err != nil {
		return model.ExitFailed.Errorf(cantTell.Code, "%s, and %w", cantTell.Message, err).WithFix("git fetch --unshallow")
	}
	e.Repo.Shallow = false
	return nil
}

func changeSince(ctx context.Context, e *env.Env, commit, tree model.OID) (model.Change, error) {
	before, err := e.Store.TreeOf(ctx, commit)
	if err != nil {
		return nil, err
	}
	return e.Store.Diff(ctx, before, tree)
}

// Commit resolves a revision that a user typed.
func Commit(ctx context.Context, e *env.Env, rev string) (model.OID, error) {
	commit, err := e.Store.ResolveCommit(ctx, rev)
	if err == nil && commit == "" && e.Repo.Shallow && !e.Offline {
		if err := Deepen(ctx, e); err != nil {
			return "", err
		}
		commit, err = e.Store.ResolveCommit(ctx, rev)
	}
	if err != nil || commit == "" {
		return "", model.ExitNotFound.Errorf("unknown_revision", "%q does not name a commit here", rev).WithFix("git fetch; if that does not bring it, check the name with git log")
	}
	return commit, nil
}

// AgainstRev returns the base that --base names, or nil for the default one.
func AgainstRev(ctx context.Context, e *env.Env, rev string) (*Against, error) {
	if rev == "" {
		return nil, nil
	}
	commit, err := Commit(ctx, e, rev)
	return &Against{Name: rev, Commit: commit}, err
}

// Heads returns the commits that the next commit would follow.
func Heads(ctx context.Context, e *env.Env) ([]model.OID, error) {
	var heads []model.OID
	for _, name := range []string{"HEAD", "MERGE_HEAD"} {
		commit, err := e.Store.Resolve(ctx, name)
		if err != nil || commit == "" {
			return heads, err
		}
		heads = append(heads, commit)
	}
	return heads, nil
}
