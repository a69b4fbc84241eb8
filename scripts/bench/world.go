package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/model"
)

const email = "dev@example.com"

// No repacking may start in the background, on some row's clock.
const gitConfig = `[user]
	name = Dev
	email = ` + email + `
[init]
	defaultBranch = main
[gc]
	auto = 0
`

// shape says which store a world holds.
type shape struct {
	size  int // in tasks
	files int // zero for the tiny repository
}

func (s shape) usual() bool { return s.size <= usualTasks && s.files == 0 }

func (s shape) dirName() string { return strings.ToLower(strings.ReplaceAll(s.String(), ",", "")) }

func (s shape) String() string {
	if s.files > 0 {
		return "Large"
	}
	digits := strconv.Itoa(s.size)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// world is the repositories of one store, with a home of their own.
type world struct {
	shape
	*backlog
	open, ready int // the tasks that clone should list

	home      place
	remote    place // bare
	clone     place // governed, and in step with the remote
	workspace place // an agent's worktree in clone, on a proven commit
	alone     place // the same store, kept local
	plain     place // a clone that has no state, and none of our hooks
	tiny      place // the repository that F is timed in

	task, branch, proven, unproven string // of the workspace
	serial                         int
	servers                        map[string]*server
	lastLink                       model.ID // of the chain of obligations, once it is built
}

func (w *world) at(name string) place { return place{filepath.Join(w.home.dir, name), w.home.env} }

func newWorld(ctx context.Context, root, bin string, s shape) (*world, error) {
	bin, err := filepath.Abs(bin)
	if err != nil {
		return nil, err
	}
	// Otherwise git would run an installed one, and that would be timed.
	if found, _ := filepath.Glob(filepath.Join(bin, "git-decapod*")); len(found) == 0 {
		return nil, fmt.Errorf("there is no git-decapod in %s: run make", bin)
	}
	env := []string{"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH"), "HOME=" + root, "GIT_CONFIG_NOSYSTEM=1"}
	w := &world{shape: s, home: place{root, env}}
	w.remote, w.clone, w.alone, w.plain, w.tiny = w.at("remote.git"), w.at("clone"), w.at("alone"), w.at("plain"), w.at("tiny")
	for _, step := range []func(context.Context) error{w.makeProject, w.makeStore, w.startWork} {
		if err := step(ctx); err != nil {
			return nil, fmt.Errorf("building %s: %w", s, err)
		}
	}
	return w, nil
}

// makeProject leaves governed code and an empty state on the remote.
func (w *world) makeProject(ctx context.Context) error {
	if err := w.home.write(".gitconfig", gitConfig); err != nil {
		return err
	}
	if _, err := w.home.git(ctx, "init --bare remote.git", "init tiny"); err != nil {
		return err
	}
	if err := w.remote.fastImport(ctx, func(s stream) error { project(s, w.files); return nil }); err != nil {
		return err
	}
	// The clone that governs it has no state to speak of, and so can go on as the plain one.
	_, err := w.home.git(ctx, "clone remote.git plain", "-C plain decapod init", "-C plain add .decapod", "-C plain commit -m Govern",
		"-C plain push --no-verify origin main "+gitstore.StateRef, "-C plain decapod hooks uninstall")
	return err
}

// makeStore writes the store once, on the remote. The clones link to its packs.
func (w *world) makeStore(ctx context.Context) error {
	out, err := w.remote.git(ctx, "rev-parse main "+gitstore.StateRef)
	if err != nil {
		return err
	}
	base, state, _ := strings.Cut(out, "\n")
	w.backlog = newBacklog(w.size, model.OID(base))
	w.open, w.ready = w.unfinished()
	if err := w.remote.fastImport(ctx, func(s stream) error { return w.history(s, state) }); err != nil {
		return err
	}
	if _, err := w.remote.git(ctx, "commit-graph write --reachable"); err != nil {
		return err
	}
	if err := w.join(ctx, w.remote, w.clone, place{}); err != nil {
		return err
	}
	if err := w.join(ctx, w.remote, w.alone, w.clone); err != nil {
		return err
	}
	_, err = w.alone.git(ctx, "config decapod.remote none")
	return err
}

// cloneState makes a clone in which git has fetched the state, and git decapod has not yet run.
func (w *world) cloneState(ctx context.Context, remote, p place) error {
	if _, _, err := w.home.command("git", "clone", remote.dir, p.dir).run(ctx); err != nil {
		return err
	}
	// The objects are linked already, and a fetch would walk them all to find that out.
	state, err := remote.git(ctx, "rev-parse "+gitstore.StateRef)
	if err == nil {
		_, err = p.git(ctx, "update-ref refs/decapod-remotes/origin/state "+state)
	}
	return err
}

// join makes a governed clone with an index, which is copied if another clone is given.
func (w *world) join(ctx context.Context, remote, p, indexed place) error {
	if err := w.cloneState(ctx, remote, p); err != nil {
		return err
	}
	if indexed.dir != "" {
		for _, path := range indexed.indexes() {
			if err := copyByPage(path, filepath.Join(p.dir, ".git", "decapod", filepath.Base(path))); err != nil {
				return err
			}
		}
	}
	_, err := p.git(ctx, "decapod init", "decapod todo ready --limit 1")
	return err
}

// copyByPage writes as SQLite does. Linux caches a file in pieces as large as its writes, and
// maps each piece whole, which would make a copied index quicker and larger than a built one.
func copyByPage(from, to string) error {
	data, err := os.ReadFile(from)
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o755)); err != nil {
		return err
	}
	file, err := os.Create(to)
	for page := range slices.Chunk(data, 4096) {
		if err == nil {
			_, err = file.Write(page)
		}
	}
	return errors.Join(err, file.Close())
}

func (p place) indexes() []string {
	found, _ := filepath.Glob(filepath.Join(p.dir, ".git", "decapod", "index*"))
	return found
}

// started is what start --json prints.
type started struct {
	Task      struct{ ID string }
	Workspace struct{ Path, Branch string }
}

func (w *world) startWork(ctx context.Context) error {
	out, err := w.clone.git(ctx, "decapod start --agent bot --json")
	if err != nil {
		return err
	}
	w.ready--
	var started started
	if err := json.Unmarshal([]byte(out), &started); err != nil {
		return err
	}
	w.task = started.Task.ID
	w.workspace, w.branch = place{started.Workspace.Path, w.clone.env}, started.Workspace.Branch
	if w.unproven, err = w.stage(ctx, "commit -m Try", "rev-parse HEAD"); err != nil {
		return err
	}
	w.proven, err = w.stage(ctx, "commit -m Mend", "decapod prove", "rev-parse HEAD")
	return err
}

// stage gives the workspace a new change to one file, and then runs more of git there.
func (w *world) stage(ctx context.Context, then ...string) (string, error) {
	return w.change(ctx, w.workspace, then...)
}

func (w *world) change(ctx context.Context, p place, then ...string) (string, error) {
	if err := p.write("src/app.txt", w.unique("good")+"\n"); err != nil {
		return "", err
	}
	return p.git(ctx, append([]string{"add src/app.txt"}, then...)...)
}

func (w *world) unique(word string) string {
	w.serial++
	return fmt.Sprint(word, "-", w.serial)
}
