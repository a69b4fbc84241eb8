package flow

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/model"
)

const branchPrefix = "refs/heads/"

// arrival is one push, as the server sees it before any ref has moved.
type arrival struct {
	e       *env.Env
	updates []judge.RefUpdate
	refs    map[string]model.OID // by exact name: a lookup would let refs/tags/NAME stand in for an absent NAME
	// stateRef is where the state is kept, and outranking are the absent branches that would become the default one.
	stateRef   string
	outranking []string
}

// GuardReceive judges a push on the server. It runs no gate and moves no ref.
func GuardReceive(ctx context.Context, e *env.Env, updates []judge.RefUpdate) ([]Refused, error) {
	r := &arrival{e: e, updates: slices.Clone(updates), refs: map[string]model.OID{}, stateRef: gitstore.StateRef}
	refused, err := r.judge(ctx)
	if err == nil {
		return refused, nil
	}
	fix := "mend what the message names"
	if known, ok := errors.AsType[*model.Error](err); ok {
		fix = known.Fix
	}
	return nil, model.ExitFailed.Errorf("cannot_judge", "the server cannot judge this push, so it takes none of it: %w", err).
		WithFix("on the server: %s; or, to do without its verdict: git decapod hooks uninstall --server", fix)
}

func (r *arrival) judge(ctx context.Context) (refused []Refused, err error) {
	if err := r.survey(ctx); err != nil {
		return nil, err
	}
	var code []judge.RefUpdate
	for _, update := range r.updates {
		var finding *model.Finding
		switch {
		case update.Ref == r.stateRef || update.Ref == gitstore.StateRef:
			finding, err = r.judgeState(ctx, update)
		case update.New != "" && slices.Contains(r.outranking, update.Ref):
			base := r.e.BaseBranch(ctx)
			finding = &model.Finding{
				Code: "protected_branch", Message: "the server's HEAD names no branch that it has, and this one would displace " + base + " as the default",
				Fix: "on the server: git symbolic-ref HEAD " + model.ShellWord(branchPrefix+base),
			}
		case update.Ref != gitstore.NotesRef:
			code = append(code, update)
		}
		if err != nil {
			return nil, err
		}
		if finding != nil {
			refused = append(refused, refuseRef(update.Ref, *finding))
		}
	}
	if len(refused) > 0 || len(code) == 0 {
		return refused, nil
	}
	state, err := r.state(ctx)
	if err != nil {
		return nil, err
	}
	for _, update := range code {
		verdict, err := judge.Push(ctx, r.e, state, update)
		if err != nil {
			return nil, err
		}
		if !verdict.Allowed {
			refused = append(refused, r.explain(ctx, update, verdict))
		}
	}
	return refused, nil
}

func refuseRef(ref string, finding model.Finding) Refused {
	finding.Blocking = true
	return Refused{Ref: ref, Findings: []model.Finding{finding}, Fix: finding.Fix}
}

// explain keeps a clone whose state lives on a branch from being told to prove it.
func (r *arrival) explain(ctx context.Context, update judge.RefUpdate, verdict model.Verdict) Refused {
	name, branch := strings.CutPrefix(update.Ref, branchPrefix)
	if !branch || verdict.Tree == "" || r.refs[r.stateRef] != "" || r.e.Store.CheckState(ctx, update.New) != nil {
		return Refused{Ref: update.Ref, Verdict: verdict}
	}
	return refuseRef(update.Ref, model.Finding{
		Code: "state_branch", Message: "it holds a state, which the server keeps in " + r.stateRef,
		Fix: "on the server: git config " + gitstore.ConfigStateBranch + " " + model.ShellWord(name),
	})
}

// survey reads the server's refs, and finds its state and its base among them.
func (r *arrival) survey(ctx context.Context) error {
	if r.e.Repo.Getenv("GIT_NAMESPACE") != "" {
		return model.ExitUsage.Errorf("unsupported_repository", "git namespaces are not supported").WithFix("give the project a repository of its own")
	}
	lines, err := r.e.Repo.Git("for-each-ref", "--format=%(objectname) %(refname) %(symref)").Lines(ctx)
	if err != nil {
		return err
	}
	aliases := map[string]string{}
	for _, line := range lines {
		id, names, _ := strings.Cut(line, " ")
		ref, target, _ := strings.Cut(names, " ")
		if r.refs[ref] = model.OID(id); target != "" {
			aliases[ref] = target
		}
	}
	// A push to a symbolic ref moves the ref that it names.
	for i, update := range r.updates {
		r.updates[i].Ref = cmp.Or(aliases[update.Ref], update.Ref)
	}
	if branch := r.e.Repo.Config.Get(gitstore.ConfigStateBranch); branch != "" {
		r.stateRef = branchPrefix + branch
	}
	return r.findBase(ctx)
}

// findBase goes by HEAD. `git init --bare` often leaves that naming a branch
// that the project never has, and then the usual names are tried, as a clone does.
func (r *arrival) findBase(ctx context.Context) error {
	candidates := []string{branchPrefix + r.e.Repo.Config.Get(env.ConfigBase)}
	if candidates[0] == branchPrefix {
		head, err := r.e.Repo.Branch(ctx)
		if err != nil {
			return err
		}
		candidates = []string{branchPrefix + head, branchPrefix + "main", branchPrefix + "master", branchPrefix + "trunk"}
	} else if err := env.CheckBaseBranch(r.e.Repo.Config.Get(env.ConfigBase)); err != nil {
		return err
	}
	found := slices.IndexFunc(candidates, func(ref string) bool { return r.refs[ref] != "" })
	r.outranking = candidates[:max(0, found)]
	if found < 0 {
		found = slices.IndexFunc(candidates, func(ref string) bool { return len(r.updatesOf(ref)) > 0 })
	}
	if found < 0 && len(r.refs) > 0 {
		if err := r.checkUngoverned(ctx); err != nil {
			return err
		}
	}
	base := candidates[max(0, found)]
	return r.e.ServeBase(ctx, strings.TrimPrefix(base, branchPrefix), r.refs[base])
}

// checkUngoverned keeps a project whose default branch is not known from being taken for a new one, which judges itself.
func (r *arrival) checkUngoverned(ctx context.Context) error {
	for _, update := range r.updates {
		name, branch := strings.CutPrefix(update.Ref, branchPrefix)
		if !branch {
			continue
		}
		dir, err := r.e.PolicyDirAt(ctx, r.refs[update.Ref])
		if err != nil {
			return err
		}
		if dir != "" {
			return model.ExitUsage.Errorf("unknown_base", "it has no default branch to take the policy from").
				WithFix("if that is %s, and not one still to be pushed: git config %s %s", name, env.ConfigBase, model.ShellWord(name))
		}
	}
	return nil
}

func (r *arrival) updatesOf(ref string) []judge.RefUpdate {
	return slices.DeleteFunc(slices.Clone(r.updates), func(update judge.RefUpdate) bool { return update.Ref != ref })
}
