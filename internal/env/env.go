// Package env is what every operation is handed: the repository and its
// state, who is acting, the base and its policy, the clock and a way to speak
// to the user. An Env serves one operation.
package env

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"git-decapod/gitstore"
	"git-decapod/internal/git"
	"git-decapod/internal/text"
	"git-decapod/model"
	"git-decapod/workspaces"
)

// Process is what a front takes from the outside world.
type Process struct {
	Dir     string
	Environ []string
	Binary  string // this program, for hooks to call
	// SurveyDir keeps what git has said of each directory. Without it, git is asked each time.
	SurveyDir string
	Clock     func() time.Time
	Voice     Voice
	// Progress shows a person the steps that turn out slow. It may be nil.
	Progress text.Progress
	// Interactive says that a person at a terminal can answer prompts.
	Interactive bool
	// Ask shows a prompt and returns the line typed in answer. It is nil without a terminal.
	Ask      func(ctx context.Context, prompt string) (string, error)
	AsPerson bool // act as the person, even in an agent's workspace
	Offline  bool // stay off the network; claims are provisional
	Server   bool // the repository is receiving a push; see AsServer
}

// Voice carries progress and warnings to the user, apart from the result.
// It is called from several goroutines.
type Voice interface {
	Note(message string)
	Warn(message string)
	// Begin reports that something slow has started. end says how it went.
	Begin(what string) (end func(outcome string))
	// Output is where programs that are run for the user, such as git's hooks, may write.
	Output() io.Writer
}

// Env is one operation's view of a clone.
type Env struct {
	Process
	Repo      *git.Repo
	Store     *gitstore.Store
	Workspace *workspaces.Workspace // the one that the operation runs in, or nil
	// Documents outlives the operation. It is nil unless the Env is a Pool's.
	Documents *gitstore.DocumentIndex
	// OnFirstWrite finishes setting up a clone in which init never ran.
	OnFirstWrite func(context.Context, *Env) error

	signedIn   *Identity
	base       *Base
	baseBranch string
	rules      map[model.OID]Rules
	placed     bool // the clone has been configured from the base's policy
	announced  bool // the user has heard that a state is being started
	advised    bool // the user has heard that other clones will not find the state
}

// Open finds the repository. It reads no state and writes nothing.
func Open(ctx context.Context, p Process) (*Env, error) {
	repo, err := openRepo(ctx, p)
	if err != nil {
		return nil, err
	}
	e, err := over(p, repo)
	if err != nil {
		repo.Close()
	}
	return e, err
}

func openRepo(ctx context.Context, p Process) (*git.Repo, error) {
	repo, err := git.OpenCached(ctx, p.Dir, p.Environ, p.SurveyDir)
	if errors.Is(err, git.ErrNoRepository) {
		return nil, model.ExitUsage.Errorf("no_repository", "%w", err).WithFix("run it inside a git repository, or make one with: git init")
	}
	if err == nil && p.Server {
		forgetRemotes(repo.Config)
	}
	return repo, err
}

// over makes an Env for a repository that is open. It starts no process.
func over(p Process, repo *git.Repo) (_ *Env, err error) {
	e := &Env{Process: p, Repo: repo, rules: map[model.OID]Rules{}}
	warn := func(message string) { e.Voice.Warn(message) }
	if e.Store, err = gitstore.Open(repo, gitstore.Options{Now: p.Clock, Warn: warn, Progress: p.Progress, Interactive: p.Interactive}); err == nil {
		e.Workspace, err = workspaces.Current(repo)
	}
	if err == nil {
		err = e.connect()
	}
	if err != nil {
		return nil, err
	}
	return e, nil
}

// Close releases the processes and files that the Env holds.
func (e *Env) Close() {
	e.Repo.Close()
	e.Store.Close()
}

// Now is the time, as records keep it.
func (p Process) Now() time.Time { return p.Clock().UTC().Truncate(time.Microsecond) }

// NewID makes an id for a record created now.
func (p Process) NewID(prefix string) model.ID { return model.NewID(prefix, p.Now(), rand.Reader) }

// Locate returns where a file is that the user names.
func (p Process) Locate(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.Dir, name)
}

// Nonce returns 128 random bits as text.
func Nonce() string { return strings.ToLower(rand.Text()) }

// Notef tells the user of something that was done for them.
func (p Process) Notef(format string, args ...any) { p.Voice.Note(fmt.Sprintf(format, args...)) }

// Warnf tells the user of trouble that does not stop the operation.
func (p Process) Warnf(format string, args ...any) { p.Voice.Warn(fmt.Sprintf(format, args...)) }

// WarnOf is Warnf for an error, with its remedy. It says nothing of nil.
func (p Process) WarnOf(what string, err error) {
	if err != nil {
		p.Warnf("%s: %s", what, InWords(err))
	}
}

// InWords gives an error with its remedy, and "" for nil.
func InWords(err error) string {
	if known, ok := errors.AsType[*model.Error](err); ok && known.Fix != "" {
		return err.Error() + " (" + known.Fix + ")"
	} else if err != nil {
		return err.Error()
	}
	return ""
}

// projectDir returns this clone's folder for one purpose, under a directory of the user's.
func (e *Env) projectDir(userDir func() (string, error), purpose string) (string, error) {
	dir, err := userDir()
	if err != nil {
		return "", model.ExitUsage.Errorf("no_home", "there is nowhere to keep %s: %w", purpose, err).WithFix("set HOME to a directory that you can write to")
	}
	return filepath.Join(dir, "decapod", purpose, model.Digest(e.Repo.CommonDir)[:16]), nil
}

// ScratchDir is where this clone's scratch checkouts are kept.
func (e *Env) ScratchDir() (string, error) { return e.projectDir(os.UserCacheDir, "scratch") }

// Exclusively runs work while no other process of this clone runs work of the same name.
func (e *Env) Exclusively(ctx context.Context, name string, work func() error) error {
	path, err := e.Store.LocalFile(name + ".lock")
	if err != nil {
		return err
	}
	return e.withLock(ctx, path, work)
}

func (p Process) withLock(ctx context.Context, path string, work func() error) error {
	lock := flock.New(path)
	done := p.Progress.Begin("waiting for another git decapod")
	_, err := lock.TryLockContext(ctx, 2*time.Millisecond)
	if done(); err != nil {
		return fmt.Errorf("lock %s: %w", path, err)
	}
	defer lock.Close()
	return work()
}
