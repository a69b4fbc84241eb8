package env

import (
	"cmp"
	"context"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/model"
)

// ConfigBase names the default branch.
const ConfigBase = gitstore.ConfigBase

// ConfigBaseRemote names the remote that has the default branch, where that is neither origin nor the state's.
const ConfigBaseRemote = "decapod.baseRemote"

// CheckBaseBranch refuses a value of ConfigBase that is no branch's name.
func CheckBaseBranch(name string) error {
	if model.ValidBranch(name) {
		return nil
	}
	return model.ExitUsage.Errorf("bad_config", "%s is %q, which cannot name a branch", ConfigBase, name).
		WithFix("git config %s main", ConfigBase)
}

// BaseBranch returns the name of the default branch.
func (e *Env) BaseBranch(ctx context.Context) string {
	if e.baseBranch == "" {
		if e.baseBranch = e.Repo.Config.Get(ConfigBase); e.baseBranch == "" {
			e.baseBranch = e.guessBaseBranch(ctx)
		}
	}
	return e.baseBranch
}

func (e *Env) guessBaseBranch(ctx context.Context) string {
	var prefixes []string
	for _, remote := range e.codeRemotes() {
		prefix := "refs/remotes/" + remote + "/"
		head, err := e.Repo.Git("symbolic-ref", "--quiet", prefix+"HEAD").Text(ctx)
		if err != nil || !e.exists(ctx, head) {
			head = e.askForHead(ctx, remote)
		}
		// A host makes the first branch that it gets the default one, and that may have been the state.
		if head = strings.TrimPrefix(head, prefix); head != "" && head != e.Repo.Config.Get(gitstore.ConfigStateBranch) {
			return head
		}
		prefixes = append(prefixes, prefix)
	}
	for _, prefix := range append(prefixes, "refs/heads/") {
		for _, name := range []string{"main", "master", "trunk", cmp.Or(e.Repo.Config.Get("init.defaultBranch"), "main")} {
			if e.exists(ctx, prefix+name) {
				return name
			}
		}
	}
	current, _ := e.Repo.Branch(ctx)
	return cmp.Or(current, "main")
}

func (e *Env) askForHead(ctx context.Context, remote string) string {
	if e.Offline {
		return ""
	}
	ctx, cancel, cmd := e.Store.Online(ctx, remote, e.Repo.Git("ls-remote", "--symref", "--", remote, "HEAD"))
	defer cancel()
	lines, _ := cmd.Lines(ctx)
	for _, line := range lines {
		if rest, ok := strings.CutPrefix(line, "ref: refs/heads/"); ok && strings.HasSuffix(rest, "\tHEAD") {
			return strings.TrimSuffix(rest, "\tHEAD")
		}
	}
	return ""
}
