package env

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"git-decapod/constitution"
	"git-decapod/internal/text"
	"git-decapod/model"
)

// Rules are the policy files of one tree.
type Rules struct {
	Dir model.OID // the policy directory; empty when the tree has none
	model.Proofs
	model.Policy
	Override      constitution.Override
	Signers       constitution.Signers
	SignersListed bool // there is an allowed_signers file, even an empty one
	// A file that does not load leaves its half of the rules at the defaults.
	BadProofs, BadPolicy, BadOverride error
}

// Broken returns the first reason that the rules did not load.
func (r Rules) Broken() error { return cmp.Or(r.BadProofs, r.ungoverning()) }

// ungoverning returns why the rules cannot say who approves, or what is forbidden.
func (r Rules) ungoverning() error { return cmp.Or(r.BadPolicy, r.BadOverride) }

// All returns the core rules and the project's, with its exceptions.
func (r Rules) All() []model.Rule { return model.RulesInForce(r.Override.Rules, r.Exceptions) }

// CanProve reports whether the rules load and require some gate.
func (r Rules) CanProve() bool {
	return r.Broken() == nil && slices.ContainsFunc(r.Gates, func(gate model.Gate) bool { return gate.Required })
}

// PolicyDirAt returns the id of a commit's policy directory, or "".
func (e *Env) PolicyDirAt(ctx context.Context, commit model.OID) (model.OID, error) {
	tree, err := e.Store.TreeOf(ctx, commit)
	if err != nil {
		return "", err
	}
	return e.Store.Lookup(ctx, tree, model.PolicyDir)
}

// RulesAt loads the rules of a commit.
func (e *Env) RulesAt(ctx context.Context, commit model.OID) (Rules, error) {
	tree, err := e.Store.TreeOf(ctx, commit)
	if err != nil {
		return Rules{}, err
	}
	return e.RulesIn(ctx, tree)
}

// RulesIn loads the rules of a tree.
func (e *Env) RulesIn(ctx context.Context, tree model.OID) (Rules, error) {
	dir, err := e.Store.Lookup(ctx, tree, model.PolicyDir)
	if rules, loaded := e.rules[dir]; loaded || err != nil {
		return rules, err
	}
	rules, err := parseRules(func(path string) ([]byte, error) { return e.Store.ReadFile(ctx, tree, path, constitution.MaxFileSize) })
	if rules.Dir = dir; err == nil {
		e.rules[dir] = rules
	}
	return rules, err
}

// RulesOnDisk loads the rules as the working tree has them.
func (e *Env) RulesOnDisk() (Rules, error) {
	return parseRules(func(path string) ([]byte, error) {
		data, err := text.ReadStart(os.DirFS(e.Repo.WorkTree), path, constitution.MaxFileSize+1)
		if errors.Is(err, fs.ErrNotExist) || e.Repo.WorkTree == "" {
			return nil, nil
		}
		return data, err
	})
}

func parseRules(read func(path string) ([]byte, error)) (Rules, error) {
	proofs, err := read(model.ProofsFile)
	if err != nil {
		return Rules{}, err
	}
	policy, err := read(model.PolicyFile)
	if err != nil {
		return Rules{}, err
	}
	var rules Rules
	rules.Proofs, rules.BadProofs = constitution.ParseProofs(proofs)
	if rules.Policy, rules.BadPolicy = constitution.ParsePolicy(policy); rules.BadPolicy != nil {
		if rules.Policy, err = constitution.ParsePolicy(nil); err != nil {
			return Rules{}, err
		}
	}
	signers, err := read(model.SignersFile)
	if err != nil {
		return Rules{}, err
	}
	rules.loadSigners(signers)
	override, err := read(model.OverrideFile)
	rules.loadOverride(override, policy)
	return rules, err
}

func (r *Rules) loadOverride(data, policy []byte) {
	if data != nil {
		r.Override, r.BadOverride = constitution.ParseOverride(data)
	}
	if len(r.Exceptions) > 0 && r.ungoverning() == nil {
		r.BadPolicy = constitution.CheckExceptions(policy, r.Override.Rules)
	}
}

func (r *Rules) loadSigners(data []byte) {
	var err error
	if r.SignersListed = data != nil; r.SignersListed {
		r.Signers, err = constitution.ParseSigners(data)
	}
	if err == nil && (r.SignersListed || len(r.Runners) > 0) {
		err = r.Signers.Cover(r.Policy)
	}
	r.BadPolicy = cmp.Or(r.BadPolicy, err)
}

// InForce returns who maintains the project, which branches are protected and which
// rules apply. That is the base's to say, or the working tree's until a base has a policy.
func (e *Env) InForce(ctx context.Context) (Rules, error) {
	base, err := e.Base(ctx)
	if err != nil {
		return Rules{}, err
	}
	if !base.Governed {
		return e.RulesOnDisk()
	}
	return e.InForceAt(ctx, base.Commit)
}

// Policy is the policy of InForce.
func (e *Env) Policy(ctx context.Context) (model.Policy, error) {
	rules, err := e.InForce(ctx)
	return rules.Policy, err
}

// InForceAt returns the rules whose policy and signers are in force at a commit. When its
// own do not load, the last before it that do stay in force, so that somebody can mend them.
func (e *Env) InForceAt(ctx context.Context, commit model.OID) (Rules, error) {
	rules, err := e.RulesAt(ctx, commit)
	if err != nil || rules.ungoverning() == nil {
		return rules, err
	}
	earlier, err := e.Store.RevList(ctx, "--first-parent", "--max-count=100", string(commit), "--", model.PolicyFile, model.SignersFile, model.OverrideFile)
	for _, commit := range earlier {
		if old, err := e.RulesAt(ctx, commit); err != nil || old.ungoverning() == nil {
			return old, err
		}
	}
	return rules, err
}

// Protected reports whether a branch is the default one, or one that the policy protects.
func (e *Env) Protected(ctx context.Context, branch string) (bool, error) {
	if branch == "" || branch == e.BaseBranch(ctx) {
		return branch != "", nil
	}
	policy, err := e.Policy(ctx)
	return policy.Protected.Match(branch), err
}
