// Package gittest gives tests real repositories that see nothing of the
// machine's own home directory or git configuration.
package gittest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"git-decapod/internal/git"
)

// Email is the identity that every repository here commits with.
const Email = "dev@example.com"

// Config is the git configuration of a test's home.
const Config = `[user]
	name = Dev
	email = ` + Email + `
[init]
	defaultBranch = main
[protocol "file"]
	allow = always
`

// Repo is a repository in a temporary directory.
type Repo struct {
	T   testing.TB
	Dir string
	Env []string // a complete environment, with a home of its own
}

// Home returns a complete environment with an empty home and a git identity.
func Home(t testing.TB) []string {
	t.Helper()
	home := TempDir(t)
	if err := os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(Config), 0o600); err != nil {
		t.Fatal(err)
	}
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1"}
}

// TempDir is t.TempDir without symbolic links, which git would resolve.
func TempDir(t testing.TB) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// Init creates a repository, passing any options to `git init`.
func Init(t testing.TB, options ...string) *Repo {
	t.Helper()
	r := &Repo{T: t, Dir: TempDir(t), Env: Home(t)}
	r.Git(append([]string{"init", "--quiet"}, options...)...)
	return r
}

// Clone clones the repository, passing any options to `git clone`.
func (r *Repo) Clone(options ...string) *Repo {
	r.T.Helper()
	clone := &Repo{T: r.T, Dir: TempDir(r.T), Env: Home(r.T)}
	clone.Git(append(append([]string{"clone", "--quiet"}, options...), "file://"+filepath.ToSlash(r.Dir), ".")...)
	return clone
}

// At returns the same environment in another directory, such as a worktree.
func (r *Repo) At(dir string) *Repo { return &Repo{T: r.T, Dir: dir, Env: r.Env} }

// Try runs git and returns its output.
func (r *Repo) Try(args ...string) (string, error) {
	runner, err := git.NewRunner(r.Dir, r.Env)
	if err != nil {
		return "", err
	}
	out, err := runner.Git(args...).Text(r.T.Context())
	return strings.TrimSpace(out), err
}

// Git runs git, which must succeed, and returns its output.
func (r *Repo) Git(args ...string) string {
	r.T.Helper()
	out, err := r.Try(args...)
	if err != nil {
		r.T.Fatalf("git %s: %v", strings.Join(args, " "), err)
	}
	return out
}

// Write creates or replaces a file in the working tree.
func (r *Repo) Write(path, content string) {
	r.T.Helper()
	path = filepath.Join(r.Dir, path)
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		r.T.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		r.T.Fatal(err)
	}
}

// Commit commits everything in the working tree and returns the commit's id.
func (r *Repo) Commit(message string) string {
	r.T.Helper()
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", message)
	return r.Git("rev-parse", "HEAD")
}

// Open opens the repository as the product would, until the test ends.
func (r *Repo) Open() *git.Repo {
	r.T.Helper()
	repo, err := git.Open(r.T.Context(), r.Dir, r.Env)
	if err != nil {
		r.T.Fatal(err)
	}
	r.T.Cleanup(repo.Close)
	return repo
}
