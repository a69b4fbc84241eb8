package workspaces

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"git-decapod/internal/git"
	"git-decapod/model"
)

// copied is what a workspace was given from the main checkout.
type copied struct {
	Globs   model.Globs       `json:"globs"`
	Digests map[string]string `json:"digests"`
}

// fill puts a registered workspace's files in place. Every step can be repeated.
func (w *Workspace) fill(ctx context.Context, repo *git.Repo, globs model.Globs, busy lock) error {
	if err := w.checkOut(ctx, repo, busy); err != nil {
		return model.ExitFailed.Errorf("checkout_failed", "can't check out workspace %s: %w", w.Name, err).
			WithFix("mend that, then run the command again to resume")
	}
	if err := w.initSubmodules(ctx, repo, busy); err != nil {
		return model.ExitFailed.Errorf("submodule_failed", "can't check out the submodules of workspace %s: %w", w.Name, err).
			WithFix("make their remotes reachable, then run the command again to resume")
	}
	if err := w.bringCopies(ctx, repo, globs); err != nil {
		return err
	}
	if err := w.runHook(ctx, repo); err != nil {
		return err
	}
	return w.update(ctx, func(r *record) { r.Pending = stageReady })
}

func (w *Workspace) checkOut(ctx context.Context, repo *git.Repo, busy lock) error {
	var r record
	if _, err := readJSON(filepath.Join(w.GitDir, recordFile), &r); err != nil {
		return err
	}
	// We hold the lock that any earlier attempt held, so that attempt is dead.
	if err := os.RemoveAll(filepath.Join(w.GitDir, "index.lock")); err != nil {
		return err
	}
	// Git writes the index after the files, so having one means that they all came.
	var args []string
	switch {
	case !exists(filepath.Join(w.GitDir, "index")):
		args = []string{"read-tree", "-u", "--reset", "--no-recurse-submodules", "HEAD"}
	case r.Pending == stageRestore:
		args = []string{"checkout-index", "--all", "--force", "--index"}
	default:
		return nil
	}
	if err := repo.In(w.Path).Git(args...).Stdin(busy.File).Run(ctx); err != nil || r.Pending != stageRestore {
		return err
	}
	if err := w.forgetDeleted(ctx, repo); err != nil {
		return err
	}
	return w.update(ctx, func(r *record) { r.Pending = stageFill })
}

// forgetDeleted drops what was known of a directory that has been deleted. Its
// submodules are about to be reset, so work that outlived them is saved first.
func (w *Workspace) forgetDeleted(ctx context.Context, repo *git.Repo) error {
	for _, name := range []string{setupFile, copiesFile} {
		if err := os.RemoveAll(filepath.Join(w.GitDir, name)); err != nil {
			return err
		}
	}
	if !exists(filepath.Join(w.GitDir, "modules")) {
		return nil
	}
	unsaved, err := w.Unsaved(ctx, repo, nil)
	if err != nil || !slices.ContainsFunc(unsaved, func(u Unsaved) bool { return u.Kind == KindSubmodule }) {
		return err
	}
	ref, err := w.Rescue(ctx, repo)
	w.Warnings = append(w.Warnings, "its submodules held unpushed work, which is saved in "+ref)
	return err
}

// initSubmodules checks out those submodules that the main checkout has checked out.
func (w *Workspace) initSubmodules(ctx context.Context, repo *git.Repo, busy lock) error {
	source := cmp.Or(MainCheckout(repo), repo.WorkTree)
	if source == "" || !exists(filepath.Join(w.Path, ".gitmodules")) {
		return nil
	}
	here := repo.In(w.Path)
	entries, err := readIndex(ctx, here)
	var paths []string
	for _, e := range entries {
		if e.mode == modeGitlink && exists(filepath.Join(source, e.path, ".git")) {
			paths = append(paths, ":(literal)"+e.path)
		}
	}
	if len(paths) == 0 {
		return err
	}
	update := []string{"submodule", "--quiet", "update", "--init", "--recursive", "--checkout", "--force", "--"}
	return here.Git(append(update, paths...)...).Stdin(busy.File).Run(ctx)
}

func (w *Workspace) bringCopies(ctx context.Context, repo *git.Repo, globs model.Globs) error {
	file := filepath.Join(w.GitDir, copiesFile)
	if len(globs) == 0 || exists(file) {
		return nil
	}
	// An attempt that was cut short may have left part of a file.
	here := repo.In(w.Path)
	partial, err := ignoredFiles(ctx, here, w.Path, globs)
	for _, name := range partial {
		if isStartOf(filepath.Join(w.Path, name), filepath.Join(MainCheckout(repo), name)) {
			err = errors.Join(err, os.Remove(filepath.Join(w.Path, name)))
		}
	}
	if err != nil {
		return err
	}
	digests, err := CopyIgnored(ctx, repo, globs, w.Path)
	if err != nil {
		return err
	}
	// The rule that ignores a secret in the main checkout may not be on this branch.
	ignored, err := ignoredFiles(ctx, here, w.Path, globs)
	if err != nil {
		return err
	}
	exposed := maps.Clone(digests)
	for _, name := range ignored {
		delete(exposed, name)
	}
	if err := exclude(repo, slices.Sorted(maps.Keys(exposed))...); err != nil {
		return err
	}
	return writeJSON(file, copied{Globs: globs, Digests: digests})
}

// isStartOf reports whether a file holds nothing but the first bytes of another.
func isStartOf(part, whole string) bool {
	some, errPart := os.ReadFile(part)
	all, errWhole := os.ReadFile(whole)
	return errPart == nil && errWhole == nil && bytes.HasPrefix(all, some)
}

// runHook calls post-checkout as `git worktree add` does. As there, the
// worktree stays when the hook fails.
func (w *Workspace) runHook(ctx context.Context, repo *git.Repo) error {
	// A relative hooks path may lead to ignored files, which a new worktree lacks.
	dir, err := repo.HooksDir(ctx)
	if err != nil {
		return err
	}
	// The name may have a suffix on Windows, and a newer git also finds hooks in its configuration.
	if files, _ := fs.Glob(os.DirFS(dir), "post-checkout*"); len(files)+len(repo.Config.Subsections("hook")) == 0 {
		return nil
	}
	head, err := repo.Objects.Info(ctx, "worktrees/"+w.Name+"/HEAD")
	if err != nil || head.ID == "" {
		return err
	}
	args := []string{"hook", "run", "--ignore-missing", "post-checkout", "--", strings.Repeat("0", len(head.ID)), head.ID, "1"}
	if repo.Config.Get("core.hooksPath") != "" {
		args = append([]string{"-c", "core.hooksPath=" + dir}, args...)
	}
	err = repo.In(w.Path).Git(args...).Run(ctx)
	if git.ExitCode(err) > 0 {
		w.Warnings = append(w.Warnings, fmt.Sprintf("the post-checkout hook failed: %v", err))
		return nil
	}
	return err
}
