package flow

import (
	"context"
	"slices"

	"git-decapod/hooks/install"
	"git-decapod/internal/env"
	"git-decapod/internal/git"
	"git-decapod/model"
)

// Hooks says how each hook stands.
type Hooks []install.Report

// Live reports whether git reaches us through every hook.
func (h Hooks) Live() bool {
	return !slices.ContainsFunc(h, func(report install.Report) bool { return report.State != install.Live })
}

// Installation is Hooks after an attempt to make them live.
type Installation Hooks

// Exit says that some hook needs the user's own hand.
func (i Installation) Exit() model.Exit {
	if Hooks(i).Live() {
		return 0
	}
	return model.ExitUsage
}

// HooksInput says which hooks are meant: a clone's, or with Server a bare repository's pre-receive.
type HooksInput struct {
	Server bool `json:"server,omitempty"`
}

type hookAction func(install.Site, ...install.Hook) ([]install.Report, error)

func (in HooksInput) apply(ctx context.Context, e *env.Env, action hookAction) (Hooks, error) {
	if !in.Server {
		return onHooks(ctx, e.Repo, e.Binary, action)
	}
	if e.Repo.WorkTree != "" || !e.Repo.Config.Bool("core.bare") {
		return nil, model.ExitUsage.Errorf("not_bare", "--server is for the bare repository that people push to, and this is not one").
			WithFix("run it in that repository, on the server; for this clone, leave out --server")
	}
	return onSite(ctx, e.Repo, e.Binary, action, install.PreReceive)
}

// onHooks applies one of the install package's actions to a worktree's hooks.
func onHooks(ctx context.Context, repo *git.Repo, binary string, action hookAction) (Hooks, error) {
	return onSite(ctx, repo, binary, action, install.PreCommit, install.PrePush)
}

// onHooksIn is onHooks for another checkout of the clone.
func onHooksIn(ctx context.Context, e *env.Env, dir string, action hookAction) (Hooks, error) {
	repo, err := git.Open(ctx, dir, e.Repo.In(dir).Environ())
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	return onHooks(ctx, repo, e.Binary, action)
}

func onSite(ctx context.Context, repo *git.Repo, binary string, action hookAction, hooks ...install.Hook) (Hooks, error) {
	dir, err := repo.HooksDir(ctx)
	if err != nil {
		return nil, err
	}
	return action(install.Site{
		HooksDir: dir, HooksPath: repo.Config.Get("core.hooksPath"), CommonDir: repo.CommonDir, WorkTree: repo.WorkTree, Binary: binary,
		Tracked: func(path string) bool {
			return repo.Git("--literal-pathspecs", "ls-files", "--error-unmatch", "--", path).Run(ctx) == nil
		},
	}, hooks...)
}

// InstallHooks puts the hooks in place, beside any that are there.
func InstallHooks(ctx context.Context, e *env.Env, in HooksInput) (Installation, error) {
	reports, err := in.apply(ctx, e, install.Install)
	return Installation(reports), err
}

// UninstallHooks takes the hooks out, and keeps the next write from putting them back.
func UninstallHooks(ctx context.Context, e *env.Env, in HooksInput) (Hooks, error) {
	reports, err := in.apply(ctx, e, install.Uninstall)
	if err != nil || in.Server {
		return reports, err
	}
	return reports, markAdopted(ctx, e)
}

// HookStatus says whether git reaches us.
func HookStatus(ctx context.Context, e *env.Env, in HooksInput) (Hooks, error) {
	return in.apply(ctx, e, install.Status)
}

func warnOfHook(e *env.Env, report install.Report) {
	e.Warnf("the %s hook does not run git decapod: %s\n%s", report.Hook, report.Detail, report.Fix)
}

// checkHooksIn warns when a workspace would run without hooks. Only a hooks
// path can make it differ from the checkout that it was made from.
func checkHooksIn(ctx context.Context, e *env.Env, path string) {
	if e.Repo.Config.Get("core.hooksPath") == "" {
		return
	}
	reports, err := onHooksIn(ctx, e, path, install.Status)
	e.WarnOf("the workspace's hooks were not checked", err)
	for _, report := range reports {
		if report.State != install.Live {
			warnOfHook(e, report)
		}
	}
}
