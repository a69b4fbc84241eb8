// Package docs lists, shows and searches the constitution: the embedded
// articles, with what the base's OVERRIDE.md adds to them.
//
// Its operations take an Env without a repository too, and then have the embedded text alone.
package docs

import (
	"context"
	"slices"

	"git-decapod/constitution"
	"git-decapod/internal/env"
	"git-decapod/model"
)

// load returns the articles and the rules that are in force.
func load(ctx context.Context, e *env.Env) ([]constitution.Article, env.Rules, error) {
	var rules env.Rules
	if e.Repo != nil {
		var err error
		if rules, err = e.InForce(ctx); err != nil {
			return nil, rules, err
		}
		if err = warnOfBase(ctx, e, rules); err != nil {
			return nil, rules, err
		}
	}
	articles, err := constitution.Articles(rules.Override)
	return articles, rules, err
}

// warnOfBase says when the override does not load. The articles are shown all the same, as they may help to mend it.
func warnOfBase(ctx context.Context, e *env.Env, inForce env.Rules) error {
	e.WarnOf("the project's additions are left out", inForce.BadOverride)
	base, err := e.Base(ctx)
	if err != nil || !base.Governed {
		return err
	}
	latest, err := e.RulesAt(ctx, base.Commit)
	if inForce.BadOverride == nil {
		e.WarnOf("the project's additions are those of the last version that loads", latest.BadOverride)
	}
	return err
}

// Scope names the files and the operation at hand.
type Scope struct {
	Paths []string `json:"paths,omitempty"` // from the top of the repository; patterns too
	Op    string   `json:"op,omitempty"`    // one of constitution.Ops
}

func (s Scope) empty() bool { return len(s.Paths) == 0 && s.Op == "" }

func (s Scope) parse() (Scope, error) {
	paths, err := model.ParsePaths(s.Paths)
	if err == nil && s.Op != "" {
		s.Op, err = constitution.ParseOp(s.Op)
	}
	return Scope{Paths: paths, Op: s.Op}, err
}

func (s Scope) bindings(a constitution.Article) (path, op bool) {
	return slices.ContainsFunc(s.Paths, a.Paths.Match), slices.Contains(a.Ops, s.Op)
}

// Listed is an article without its text.
type Listed struct {
	constitution.Article
	// Extended says that the override adds text or rules to an embedded article.
	Extended bool `json:"extended"`
}

// List returns the articles that are bound to anything in the scope, or all for an empty one.
func List(ctx context.Context, e *env.Env, in Scope) ([]Listed, error) {
	scope, err := in.parse()
	if err != nil {
		return nil, err
	}
	articles, rules, err := load(ctx, e)
	listed := []Listed{}
	for _, a := range articles {
		if path, op := scope.bindings(a); path || op || scope.empty() {
			a.Sections = nil
			added := slices.ContainsFunc(rules.Override.Articles, func(other constitution.Article) bool { return other.Name == a.Name })
			listed = append(listed, Listed{Article: a, Extended: added && !a.Project})
		}
	}
	return listed, err
}

// ShowInput names an article.
type ShowInput struct {
	Name string `json:"id"`
}

// Shown is an article, and its rules as they are in force.
type Shown struct {
	constitution.Article
	InForce []model.Rule `json:"rules_in_force"`
}

// Show returns one article.
func Show(ctx context.Context, e *env.Env, in ShowInput) (Shown, error) {
	articles, rules, err := load(ctx, e)
	if err != nil {
		return Shown{}, err
	}
	name := constitution.ArticleName(in.Name)
	var names []string
	for _, a := range articles {
		if a.Name == name {
			return Shown{Article: a, InForce: slices.DeleteFunc(rules.All(), func(rule model.Rule) bool { return rule.Article != name })}, nil
		}
		names = append(names, a.Name)
	}
	missing := model.ExitNotFound.Errorf("no_article", "there is no article %q", in.Name)
	if near, ok := model.Nearest(name, names); ok {
		return Shown{}, missing.WithFix("did you mean: git decapod docs show %s", near)
	}
	return Shown{}, missing.WithFix("git decapod docs list; one that %s adds is there once it has landed", model.OverrideFile)
}
