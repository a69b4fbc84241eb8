package workspaces_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"git-decapod/internal/gittest"
	"git-decapod/model"
	"git-decapod/workspaces"
)

func TestSnapshotIsWhatGitWouldCommit(t *testing.T) {
	t.Parallel()
	for name, arrange := range map[string]func(*testing.T, *gittest.Repo) (untracked []string){
		"edits and odd names": func(t *testing.T, r *gittest.Repo) []string {
			r.Write("a.txt", "staged")
			r.Git("add", "a.txt")
			r.Write("a.txt", "unstaged")
			must(t, os.Remove(filepath.Join(r.Dir, "dir/b.txt")))
			r.Write("café", "1")
			r.Write("new/line\nbreak", "2")
			r.Write(".env", "ignored")
			return []string{"café", "new/line\nbreak"}
		},
		"force-added and intent-to-add": func(_ *testing.T, r *gittest.Repo) []string {
			r.Write(".env", "old")
			r.Git("add", "--force", ".env")
			r.Write(".env", "newer")
			r.Write("soon", "content")
			r.Git("add", "--intent-to-add", "soon")
			return nil
		},
		"an edit as old as the index": func(t *testing.T, r *gittest.Repo) []string {
			r.Git("config", "core.trustCtime", "false")
			then := time.Now().Add(-time.Hour)
			age := func(name string) { must(t, os.Chtimes(filepath.Join(r.Dir, name), then, then)) }
			age("a.txt")
			r.Git("add", "a.txt")
			r.Write("a.txt", "z\n")
			age("a.txt")
			age(".git/index")
			return nil
		},
		"split index and autocrlf": func(_ *testing.T, r *gittest.Repo) []string {
			r.Git("config", "core.splitIndex", "true")
			r.Git("config", "splitIndex.maxPercentChange", "0")
			r.Git("config", "core.autocrlf", "true")
			r.Git("update-index", "--split-index")
			r.Write("dos", "x\r\n")
			return []string{"dos"}
		},
		"sparse": func(_ *testing.T, r *gittest.Repo) []string {
			r.Git("sparse-checkout", "set", "--sparse-index", "in")
			r.Write("in/new", "1")
			r.Write("out/new", "2")
			return []string{"in/new"}
		},
		"nothing new": func(*testing.T, *gittest.Repo) []string { return nil },
		"taken out of the index alone": func(_ *testing.T, r *gittest.Repo) []string {
			r.Git("rm", "--quiet", "--cached", "a.txt")
			return []string{"a.txt"}
		},
		"unborn": func(t *testing.T, r *gittest.Repo) []string {
			must(t, os.RemoveAll(filepath.Join(r.Dir, ".git")))
			r.Git("init", "--quiet")
			return []string{".gitignore", "a.txt", "dir/b.txt"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := project(t)
			want := arrange(t, r)
			index := func() string {
				shared, _ := filepath.Glob(filepath.Join(r.Dir, ".git/*index*"))
				content := ""
				for _, file := range shared {
					content += read(t, file)
				}
				return content
			}
			before := index()
			tree, untracked, err := workspaces.Snapshot(t.Context(), r.Open())
			must(t, err)
			equal(t, "the index is untouched", index() == before, true)
			sameSet(t, "untracked", untracked, want...)
			_, _ = r.Try("add", "--all") // it exits 1 over a file outside a sparse checkout
			r.Git("commit", "--quiet", "--allow-empty", "--message", "all")
			equal(t, "tree", string(tree), r.Git("rev-parse", "HEAD^{tree}"))
		})
	}
}

// conflict makes the branch "other" disagree with the current one about a.txt.
func conflict(r *gittest.Repo) {
	r.Git("switch", "--quiet", "--create", "other")
	r.Write("a.txt", "theirs\n")
	r.Commit("theirs")
	r.Git("switch", "--quiet", "-")
	r.Write("a.txt", "ours\n")
	r.Commit("ours")
}

func TestConflictsAreRefused(t *testing.T) {
	t.Parallel()
	r := project(t)
	conflict(r)
	_, _ = r.Try("merge", "other")
	_, _, err := workspaces.Snapshot(t.Context(), r.Open())
	refused(t, err, "unmerged_paths")
	_, err = workspaces.Staged(t.Context(), r.Open())
	refused(t, err, "unmerged_paths")
}

func TestStagedReadsTheIndexBeingCommitted(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{{}, {"--all"}, {"dir/b.txt"}} {
		r := project(t)
		r.Write("a.txt", "staged")
		r.Git("add", "a.txt")
		r.Write("a.txt", "unstaged")
		r.Write("dir/b.txt", "unstaged")
		script(t, r, ".git/hooks/pre-commit", `cp "$GIT_INDEX_FILE" .git/seen`)
		r.Git(append([]string{"commit", "--quiet", "--message", "m"}, args...)...)
		r.Git("read-tree", "--empty")
		r.Write(".git/seen.lock", "")
		hook := &gittest.Repo{T: t, Dir: r.Dir, Env: slices.Concat(r.Env, []string{"GIT_INDEX_FILE=.git/seen"})}
		tree, err := workspaces.Staged(t.Context(), hook.Open())
		must(t, err)
		equal(t, "tree", tree, model.OID(r.Git("rev-parse", "HEAD^{tree}")))
	}
}

func TestDirtyOverridesTheUsersSettings(t *testing.T) {
	t.Parallel()
	r := withSubmodule(t)
	r.Git("config", "--global", "status.showUntrackedFiles", "no")
	r.Git("config", "--global", "status.branch", "true")
	r.Git("config", "submodule.lib.ignore", "all")
	paths, err := workspaces.Dirty(t.Context(), r.Open().Runner)
	must(t, err)
	sameSet(t, "clean", paths)
	r.Write("lib/new", "")
	r.Write("new/café", "")
	r.Git("mv", "a.txt", "z.txt")
	paths, err = workspaces.Dirty(t.Context(), r.Open().Runner)
	must(t, err)
	sameSet(t, "dirty", paths, "lib", "new/café", "a.txt", "z.txt")
}
