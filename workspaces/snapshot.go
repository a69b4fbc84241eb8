package workspaces

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"git-decapod/internal/git"
	"git-decapod/model"
)

// Snapshot returns the tree that `git add -A; git commit` would commit, and the
// untracked files that it holds. The real index is only read.
func Snapshot(ctx context.Context, repo *git.Repo) (tree model.OID, untracked []string, err error) {
	index, err := copyOwnIndex(repo)
	if err != nil {
		return "", nil, err
	}
	defer index.discard()
	listed := make(chan error, 1)
	go func() {
		var err error
		untracked, err = outsideIndex(ctx, repo.WithEnv("GIT_INDEX_FILE="+repo.IndexFile))
		listed <- err
	}()
	added := index.git("add", "--all", "--no-ignore-errors").Run(ctx)
	if err := <-listed; err != nil {
		return "", nil, err
	}
	if git.ExitCode(added) == 1 && repo.Config.Bool("core.sparseCheckout") {
		// Git has added everything but the new files outside the sparse checkout.
		var left []string
		left, added = outsideIndex(ctx, index.runner)
		untracked = slices.DeleteFunc(untracked, func(path string) bool { return slices.Contains(left, path) })
	}
	if added != nil {
		if err := repo.TryObjects(); git.ReadOnly(err) {
			return "", nil, model.ErrReadOnly(repo.CommonDir, err)
		}
		return "", nil, model.ExitFailed.Errorf("snapshot_failed", "can't take in the working tree: %w", added).
			WithFix("mend, move or ignore what git names, so that `git add --all --dry-run` works")
	}
	oid, err := index.git("write-tree").Text(ctx)
	return model.OID(oid), untracked, err
}

// Staged returns the tree that is about to be committed.
func Staged(ctx context.Context, repo *git.Repo) (model.OID, error) {
	// write-tree locks and rewrites its index, which is not ours to do.
	index, err := copyOwnIndex(repo)
	if err != nil {
		return "", err
	}
	defer index.discard()
	oid, err := index.git("write-tree").Text(ctx)
	if err != nil {
		_, unmerged := outsideIndex(ctx, index.runner)
		return "", cmp.Or(unmerged, err)
	}
	return model.OID(oid), nil
}

func copyOwnIndex(repo *git.Repo) (spareIndex, error) {
	if repo.WorkTree == "" {
		return spareIndex{}, model.ExitUsage.Errorf("no_work_tree", "there is no working tree here").
			WithFix("run this in a checkout, or name a commit")
	}
	return copyIndex(repo.Runner, repo.IndexFile)
}

// outsideIndex lists the untracked files. It refuses an index with conflicts,
// which `git add` would take for resolved, markers and all.
func outsideIndex(ctx context.Context, r git.Runner) ([]string, error) {
	records, err := r.Git("ls-files", "-z", "-t", "--others", "--exclude-standard", "--unmerged").Records(ctx)
	for i, record := range records {
		path, untracked := strings.CutPrefix(record, "? ")
		if !untracked {
			_, path, _ = strings.Cut(record, "\t")
			return nil, model.ExitConflict.Errorf("unmerged_paths", "%q has a conflict that is not resolved", path).
				WithFix("resolve the conflicts that `git status` lists, and `git add` those files")
		}
		records[i] = strings.TrimSuffix(path, "/")
	}
	return records, err
}

// Dirty lists the paths that are uncommitted or untracked, and the submodules that hold any.
func Dirty(ctx context.Context, r git.Runner) ([]string, error) {
	changes, err := status(ctx, r, "none")
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// status asks git what has changed, overriding every setting that would hide a change.
func status(ctx context.Context, r git.Runner, ignoreSubmodules string) ([]Unsaved, error) {
	// Options don't reach the commands that git runs in submodules, but -c does.
	records, err := r.Git("-c", "status.showUntrackedFiles=all", "-c", "diff.ignoreSubmodules=none",
		"status", "--porcelain", "-z", "--no-renames", "--ignore-submodules="+ignoreSubmodules).Records(ctx)
	if err != nil {
		return nil, err
	}
	changes := make([]Unsaved, len(records))
	for i, record := range records {
		changes[i] = Unsaved{Kind: KindUncommitted, Path: strings.TrimSuffix(record[len("XY "):], "/")}
		if strings.HasPrefix(record, "??") {
			changes[i].Kind = KindUntracked
		}
	}
	return changes, nil
}
