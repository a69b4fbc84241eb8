package doctor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/git"
	"git-decapod/workspaces"
)

// Git checks git's version.
func Git(ctx context.Context, e *env.Env) []Problem {
	err := e.Repo.CheckVersion()
	if _, old := errors.AsType[*git.TooOldError](err); old {
		return []Problem{Found("git_too_old", "%v", err).Manual("install a newer git")}
	}
	return From(err)
}

// Config checks which remote the state goes to, and that a fetch brings it from there alone.
func (c *Clone) Config(ctx context.Context, e *env.Env) (found []Problem) {
	named := cmp.Or(c.StateRemote(), "origin")
	if now := env.RenamedTo(c.config, named); now != "" {
		return []Problem{Found("remote_renamed", "the state's remote, %s, is now called %s, so the state is not shared", named, now).
			Mended(func(ctx context.Context) (string, error) {
				return "set " + gitstore.ConfigRemote + " to " + now, e.Repo.SetConfig(ctx, gitstore.ConfigRemote, now)
			})}
	}
	if c.badConfig != nil {
		return From(c.badConfig)
	}
	if base := c.config.Get(env.ConfigBase); base != "" {
		found = From(env.CheckBaseBranch(base))
	}
	if name := c.config.Get(env.ConfigBaseRemote); name != "" && !c.config.HasRemote(name) {
		found = append(found, Found("bad_config", "%s names %q, which is not a remote of this repository", env.ConfigBaseRemote, name).
			Manual("git config %s REMOTE; or, to take the base from origin: git config --unset %[1]s", env.ConfigBaseRemote))
	}
	return slices.Concat(found, c.remoteGone(ctx, e), relativeRemotes(e))
}

// relativeRemotes finds those that were set after the workspaces were made.
func relativeRemotes(e *env.Env) (found []Problem) {
	if all, _ := workspaces.List(e.Repo); len(all) == 0 && e.Repo.GitDir == e.Repo.CommonDir {
		return nil
	}
	for _, url := range e.Repo.Config.RelativeURLs(workspaces.MainCheckout(e.Repo)) {
		found = append(found, Found("remote_relative", "%s is %s, which leads nowhere from a workspace", url.Key, url.Path).
			Mended(func(ctx context.Context) (string, error) { return "set it to " + url.Absolute, e.Repo.Anchor(ctx, url) }))
	}
	return found
}

// remoteGone notices that origin was removed, after which the state stays local without a word.
func (c *Clone) remoteGone(ctx context.Context, e *env.Env) []Problem {
	if c.StateRemote() != "" || e.Store.Remote() != nil {
		return nil
	}
	if !slices.ContainsFunc(e.Store.TrackingRefs(ctx), func(ref string) bool { return strings.HasPrefix(ref, gitstore.TrackingRoot+"origin/") }) {
		return nil
	}
	return []Problem{Found("remote_missing", "the state came from origin, which is no longer a remote, so it is not shared").
		Manual("git remote add origin URL; or name another remote, or none: git config %s none", gitstore.ConfigRemote)}
}

// Fetching checks the refspecs.
func Fetching(_ context.Context, e *env.Env) (found []Problem) {
	remote := e.Store.Remote()
	if remote != nil && slices.ContainsFunc(remote.Refspecs(), func(value string) bool { return !slices.Contains(e.Repo.Config.All(remote.FetchKey()), value) }) {
		found = append(found, Found("refspec_missing", "git fetch does not bring the state from %s: %s lacks its refspec", remote.Name, remote.FetchKey()).
			Mended(func(ctx context.Context) (string, error) { return "added it", e.Configure(ctx) }))
	}
	for _, refspec := range env.Refspecs(e.Repo.Config) {
		if refspec.For != refspec.Remote || remote != nil && refspec.Remote == remote.Name && !slices.Contains(remote.Refspecs(), refspec.Value) {
			found = append(found, Found("refspec_astray", "%s has %s, left from when the state was kept elsewhere", refspec.Key(), refspec.Value).
				Mended(func(ctx context.Context) (string, error) {
					return "removed it", e.Repo.DropConfig(ctx, refspec.Key(), refspec.Value)
				}))
		}
	}
	return found
}
