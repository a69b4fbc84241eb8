package workspaces

import (
	"cmp"
	"context"
	"os"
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
	before, _ := os.Stat(index.file)
	err = index.git("add", "--all", "--no-ignore-errors").Run(ctx)
	// With exit code 1, git has added everything but the new files outside a sparse checkout.
	if err != nil && (git.ExitCode(err) != 1 || !repo.Config.Bool("core.sparseCheckout")) {
		if denied := repo.TryObjects(); git.ReadOnly(denied) {
			return "", nil, model.ErrReadOnly(repo.CommonDir, denied)
		}
		return "", nil, model.ExitFailed.Errorf("snapshot_failed", "can't take in the working tree: %w", err).
			WithFix("mend, move or ignore what git names, so that `git add --all --dry-run` works")
	}
	// Git puts a new file in an index's place when it has anything to change. On Windows only the time shows that.
	after, _ := os.Stat(index.file)
	unchanged := os.SameFile(before, after) && before.ModTime().Equal(after.ModTime())
	oid, err := index.git("write-tree").Text(ctx)
	if tree = model.OID(oid); err == nil && !unchanged {
		untracked, err = beyondIndex(ctx, repo, tree)
	}
	return tree, untracked, err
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
		_, unmerged := beyondIndex(ctx, repo, model.EmptyTree)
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

// beyondIndex lists the files of a tree that the real index lacks. It refuses an
// index with conflicts, which `git add` takes for resolved, markers and all.
func beyondIndex(ctx context.Context, repo *git.Repo, tree model.OID) (paths []string, err error) {
	fields, err := repo.Git("diff-index", "--cached", "-z", "--name-status", "--no-renames", "--ignore-submodules=none", "--diff-filter=DU", string(tree)).
		Env("GIT_INDEX_FILE=" + repo.IndexFile).Records(ctx)
	for i := 0; i+1 < len(fields); i += 2 {
		if fields[i] == "U" {
			return nil, model.ExitConflict.Errorf("unmerged_paths", "%q has a conflict that is not resolved", fields[i+1]).
				WithFix("resolve the conflicts that `git status` lists, and `git add` those files")
		}
		paths = append(paths, fields[i+1])
	}
	return paths, err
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
