package workspaces

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"git-decapod/internal/git"
	"git-decapod/model"
)

// maxName leaves room in a file name for a suffix and for git's ".lock".
const maxName = 200

// Spec describes the workspace that a task and an agent should have.
type Spec struct {
	Task       model.ID
	Agent      model.Actor
	Password   string    // "" keeps the stored one
	Name       string    // of the directory; it gets a suffix when taken
	Branch     string    // used as it is if it exists
	Start      model.OID // where a new branch starts
	PushRemote string    // "" if there is none
	Setup      model.Setup
}

// Ensure returns the ready workspace of the task and agent. created says that
// this call put its files there: it was new, deleted by hand, or half made.
// The setup command is left to RunSetup.
func Ensure(ctx context.Context, repo *git.Repo, spec Spec) (w Workspace, created bool, err error) {
	if w, err = register(ctx, repo, spec); err != nil || !w.Incomplete {
		return w, false, err
	}
	// The slow part has a lock of its own, so that workspaces fill side by side.
	busy, err := acquire(ctx, filepath.Join(w.GitDir, busyFile))
	if err != nil {
		return Workspace{}, false, err
	}
	defer busy.release()
	if w, err = w.reload(); err != nil || !w.Incomplete {
		return w, false, err
	}
	if err := w.fill(ctx, repo, spec.Setup.Copy, busy); err != nil {
		return Workspace{}, false, err
	}
	return w, true, nil
}

// register does the quick part: afterwards git knows the worktree, and it has a record.
func register(ctx context.Context, repo *git.Repo, spec Spec) (Workspace, error) {
	reg, err := openRegistry(ctx, repo)
	if err != nil {
		return Workspace{}, err
	}
	defer reg.held.release()
	all, err := List(repo)
	if err != nil {
		return Workspace{}, err
	}
	i := slices.IndexFunc(all, func(w Workspace) bool { return w.Task == spec.Task && w.Agent.Is(spec.Agent) })
	if i < 0 {
		if err := spec.validate(); err != nil {
			return Workspace{}, err
		}
		return reg.add(ctx, spec)
	}
	w := all[i]
	if w.Missing {
		err = reg.revive(&w)
	}
	if password := cmp.Or(spec.Password, w.Password); err == nil && password != w.Password {
		err = w.rewrite(func(r *record) { r.Password = password })
	}
	return w, err
}

func (s Spec) validate() error {
	// The name also names a rescue ref, and git would alter one that can't.
	if !model.IsName(s.Name) || len(s.Name) > maxName || strings.Contains(s.Name, "..") ||
		strings.HasSuffix(s.Name, ".") || strings.HasSuffix(s.Name, ".lock") {
		return model.ExitUsage.Errorf("bad_workspace_name", "%q can't name a workspace", s.Name).
			WithFix("use up to %d letters, digits, '-' or '_', starting with a letter or digit", maxName)
	}
	if !model.ValidBranch(s.Branch) {
		return model.ExitUsage.Errorf("bad_branch", "%q can't name a branch", s.Branch).
			WithFix("choose a name that `git check-ref-format --branch` accepts")
	}
	return nil
}
