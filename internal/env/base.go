package env

import (
	"context"
	"errors"
	"slices"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/model"
)

const codeUnknownBase = "unknown_base"

// The hint remoteBaseHint keeps what was last seen of the remote's default
// branch, for when there is no tracking ref to tell: one of these, then its name.
const (
	remoteBaseHint = "remote-base"
	seenAbsent     = "absent "
	seenGoverned   = "governed "
)

// Base is what changes are measured from, and where their policy comes from.
type Base struct {
	Branch   string    // the default branch
	Remote   string    // the remote that has it or will; empty when there is none
	Name     string    // how commands name Commit: "origin/main", or "main"
	Commit   model.OID // empty before the first commit
	Governed bool      // Commit has the policy directory
}

// Local reports whether the base is this clone's own branch, and not the remote's.
func (b Base) Local() bool { return b.Name == b.Branch }

// homeRemote returns the remote that the code came from, or "".
func (e *Env) homeRemote() string {
	config := e.Repo.Config
	if named := config.Get(ConfigBaseRemote); named != "" {
		return named
	}
	if config.HasRemote("origin") {
		return "origin"
	}
	if e.Store.Remote() == nil {
		return ""
	}
	for _, branch := range append([]string{config.Get(ConfigBase)}, config.Subsections("branch")...) {
		if name := config.Get("branch." + branch + ".remote"); config.HasRemote(name) {
			return name
		}
	}
	return ""
}

// codeRemotes returns the remotes that may hold the default branch.
func (e *Env) codeRemotes() []string {
	names := []string{e.homeRemote()}
	if remote := e.Store.Remote(); remote != nil && remote.Name != names[0] {
		names = append(names, remote.Name)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// remoteBase finds the default branch on the state's remote, unless that holds only state.
func (e *Env) remoteBase(ctx context.Context) gitstore.Branch {
	base := gitstore.Branch{Remote: e.homeRemote(), Name: e.BaseBranch(ctx)}
	if remote := e.Store.Remote(); remote != nil && remote.Name != base.Remote && e.Repo.Config.Get(ConfigBaseRemote) == "" {
		if there := (gitstore.Branch{Remote: remote.Name, Name: base.Name}); e.holdsCode(ctx, there) {
			return there
		}
	}
	return base
}

// holdsCode tells this project's branch from the one that a host puts in a new repository.
func (e *Env) holdsCode(ctx context.Context, branch gitstore.Branch) bool {
	tip, _ := e.Store.Resolve(ctx, branch.Tracking())
	if dir, _ := e.PolicyDirAt(ctx, tip); tip == "" || dir != "" {
		return tip != ""
	}
	head, _ := e.Store.Resolve(ctx, "HEAD")
	if head == "" {
		return false
	}
	shared, _ := e.Store.MergeBase(ctx, tip, head)
	return shared != ""
}

func (e *Env) exists(ctx context.Context, ref string) bool {
	id, _ := e.Store.Resolve(ctx, ref)
	return id != ""
}

// ForgetBase is for when the base may have moved.
func (e *Env) ForgetBase() { e.base = nil }

// DoubtEmptyRemote makes the next look for the base ask a remote that was seen not to have it.
func (e *Env) DoubtEmptyRemote() {
	if strings.HasPrefix(e.Store.Recall(remoteBaseHint), seenAbsent) {
		e.Store.Remember(remoteBaseHint, "")
		e.ForgetBase()
	}
}

// Base returns the default branch as the remote has it; or the local one, with
// no remote or until the remote's has a policy.
func (e *Env) Base(ctx context.Context) (Base, error) {
	if e.base != nil {
		return *e.base, nil
	}
	branch := e.remoteBase(ctx)
	if err := CheckBaseBranch(branch.Name); err != nil {
		return Base{}, err
	}
	remote, unknown := e.fetchedBase(ctx, branch)
	if remote.Governed {
		e.base = &remote
		return remote, nil
	}
	base, err := e.baseAt(ctx, branch, branch.Name, "refs/heads/"+branch.Name)
	switch {
	case err != nil:
		return base, err
	case unknown != nil && (base.Commit == "" && e.exists(ctx, "HEAD") || e.Store.Recall(remoteBaseHint) == seenGoverned+remote.Name):
		return base, model.ExitFailed.Errorf(codeUnknownBase, "can't tell what the base is: %s is not here, and %w", remote.Name, unknown).
			WithFix("git fetch %s %s", model.ShellWord(branch.Remote), model.ShellWord(branch.Name+":"+branch.Tracking()))
	case unknown != nil:
		e.Warnf("the base is the local %s, because %v", branch.Name, unknown)
	case !base.Governed && remote.Commit != "":
		base = remote
	}
	e.base = &base
	return base, nil
}

// KnownBase returns the default branch that has a policy, as last fetched or else as it is here.
// Unlike Base it neither fetches nor keeps a hint, and it looks past a remote that is misconfigured.
func (e *Env) KnownBase(ctx context.Context) (name string, commit model.OID) {
	defer func(offline bool) { e.Offline = offline }(e.Offline)
	e.Offline = true
	branch, config := gitstore.Branch{Name: e.BaseBranch(ctx)}, e.Repo.Config
	for _, branch.Remote = range []string{config.Get(gitstore.ConfigRemote), "origin", config.Get("branch." + branch.Name + ".remote")} {
		if base, _ := e.baseAt(ctx, branch, branch.Remote+"/"+branch.Name, branch.Tracking()); base.Governed {
			return base.Name, base.Commit
		}
	}
	if base, _ := e.baseAt(ctx, branch, branch.Name, "refs/heads/"+branch.Name); base.Governed {
		return base.Name, base.Commit
	}
	return branch.Name, ""
}

// fetchedBase returns the remote's side of the base. A branch that was never
// fetched is not known to be absent, so the remote is asked, once.
func (e *Env) fetchedBase(ctx context.Context, branch gitstore.Branch) (Base, error) {
	if branch.Remote == "" {
		return Base{}, nil
	}
	name := branch.Remote + "/" + branch.Name
	base, err := e.baseAt(ctx, branch, name, branch.Tracking())
	seen := e.Store.Recall(remoteBaseHint)
	if err == nil && base.Commit == "" {
		switch {
		case e.Offline && seen == seenGoverned+name:
			return base, errors.New("it cannot be fetched offline")
		case e.Offline, seen == seenAbsent+name:
			return base, nil
		}
		if err = e.Store.FetchBranch(ctx, branch); err == nil {
			base, err = e.baseAt(ctx, branch, name, branch.Tracking())
		}
	}
	if err != nil {
		return base, err
	}
	var now string
	if base.Governed {
		now = seenGoverned + name
	} else if base.Commit == "" {
		now = seenAbsent + name
	}
	if now != seen {
		e.Store.Remember(remoteBaseHint, now)
	}
	return base, nil
}

func (e *Env) baseAt(ctx context.Context, branch gitstore.Branch, name, ref string) (Base, error) {
	base := Base{Branch: branch.Name, Remote: branch.Remote, Name: name}
	var err error
	if base.Commit, err = e.Store.Resolve(ctx, ref); err != nil {
		return base, err
	}
	dir, err := e.PolicyDirAt(ctx, base.Commit)
	base.Governed = dir != ""
	return base, err
}

// PushRemote returns the remote that git would push a branch to, or "".
func (e *Env) PushRemote(ctx context.Context, branch string) string {
	config := e.Repo.Config
	for _, name := range []string{config.Get("branch." + branch + ".pushRemote"), config.Get("remote.pushDefault"), config.Get("branch." + branch + ".remote"), "origin"} {
		if name != "" && config.HasRemote(name) {
			return name
		}
	}
	if base := e.remoteBase(ctx); base.Remote != "" && e.exists(ctx, base.Tracking()) {
		return base.Remote
	}
	return ""
}
