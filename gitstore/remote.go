package gitstore

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"git-decapod/internal/git"
	"git-decapod/model"
)

// The git configuration that names the default branch, and says where the state goes.
const (
	ConfigBase        = "decapod.base"
	ConfigRemote      = "decapod.remote"
	ConfigStateBranch = "decapod.stateBranch"
	ConfigTimeout     = "decapod.timeout"
)

// TrackingRoot holds what was last fetched from each remote.
const TrackingRoot = "refs/decapod-remotes/"

const defaultTimeout = 2 * time.Minute

// Remote is the one remote that the state goes to.
type Remote struct {
	Name string
	Ref  string // where it keeps the state

	tracking string
	timeout  time.Duration
	access   Access
}

// configuredRemote returns nil when the state stays local.
func configuredRemote(config git.Config) (*Remote, error) {
	named := config.Get(ConfigRemote)
	name := cmp.Or(named, "origin")
	if strings.EqualFold(name, "none") || named == "" && !config.HasRemote(name) {
		return nil, nil
	}
	if !config.HasRemote(name) {
		return nil, model.ExitUsage.Errorf("bad_config", "%s names %q, which is not a remote of this repository", ConfigRemote, name).
			WithFix("git remote add %s URL; or: git config %s none", model.ShellWord(name), ConfigRemote)
	}
	remote := &Remote{Name: name, Ref: StateRef, tracking: TrackingRoot + name + "/state", timeout: defaultTimeout}
	if branch := config.Get(ConfigStateBranch); branch != "" {
		if !model.ValidBranch(branch) || branch == config.Get(ConfigBase) {
			return nil, model.ExitUsage.Errorf("bad_config", "%s is %q, which cannot name a branch that holds only state", ConfigStateBranch, branch).
				WithFix("git config %s decapod-state", ConfigStateBranch)
		}
		remote.Ref, remote.tracking = "refs/heads/"+branch, TrackingRoot+name+"/branch"
	}
	if text := config.Get(ConfigTimeout); text != "" {
		var err error
		if remote.timeout, err = time.ParseDuration(text); err != nil || remote.timeout <= 0 {
			return nil, model.ExitUsage.Errorf("bad_config", "%s is %q, which is not a length of time", ConfigTimeout, text).
				WithFix("git config %s 2m", ConfigTimeout)
		}
	}
	return remote, nil
}

// Remote returns the remote that the state goes to, or nil when it stays local.
func (s *Store) Remote() *Remote { return s.remote }

// takesNotes is false for a host that takes nothing but branches.
func (r *Remote) takesNotes() bool { return r.Ref == StateRef }

func (r *Remote) place() string { return r.Ref + " on " + r.Name }

func (r *Remote) notesTracking() string { return TrackingRoot + r.Name + "/notes" }

// Refspecs make a fetch bring the state. They are wildcards, because a fetch
// fails outright when an exact ref is missing from the remote.
func (r *Remote) Refspecs() []string {
	if !r.takesNotes() {
		return []string{"+" + r.Ref + "*:" + r.tracking + "*"}
	}
	return []string{"+refs/decapod/*:" + TrackingRoot + r.Name + "/*", "+" + NotesRef + "*:" + r.notesTracking() + "*"}
}

// FetchKey is the git configuration that holds the remote's refspecs.
func (r *Remote) FetchKey() string { return "remote." + r.Name + ".fetch" }

// Track makes plain `git fetch` bring the state, from where it is kept now.
func (s *Store) Track(ctx context.Context) error {
	if s.remote == nil {
		return nil
	}
	// git refuses to fetch at all when two refspecs fill one ref.
	for _, old := range s.repo.Config.All(s.remote.FetchKey()) {
		if strings.Contains(old, ":"+TrackingRoot) && !slices.Contains(s.remote.Refspecs(), old) {
			if err := s.repo.DropConfig(ctx, s.remote.FetchKey(), old); err != nil {
				return err
			}
		}
	}
	for _, refspec := range s.remote.Refspecs() {
		if err := s.repo.AddConfig(ctx, s.remote.FetchKey(), refspec); err != nil {
			return err
		}
	}
	return nil
}

// fetchFrom fetches exactly the refspecs, and touches nothing else of the user's.
func (s *Store) fetchFrom(ctx context.Context, remote string, options []string, refspecs ...string) error {
	if s.remote != nil && slices.Contains(refspecs, s.remote.Refspecs()[0]) {
		if err := s.permit(ctx, false); err != nil {
			return err
		}
	}
	args := append([]string{
		"-c", "core.fsync=objects", "-c", "core.fsyncMethod=batch", "-c", "core.filesRefLockTimeout=2000",
		"fetch", "--quiet", "--refmap=", "--no-tags", "--no-prune-tags", "--no-write-fetch-head",
		"--no-recurse-submodules", "--no-auto-maintenance", "--no-write-commit-graph",
	}, options...)
	cmd := s.repo.Git(append(append(args, "--", remote), refspecs...)...)
	// Exit code 1 is a ref that could not be moved, as when the user's own fetch runs beside ours.
	const attempts = 5
	for attempt := 1; ; attempt++ {
		bounded, cancel, cmd := s.Online(ctx, remote, cmd)
		err := cmd.Run(bounded)
		cancel()
		if err == nil {
			return nil
		}
		if git.ExitCode(err) == 1 && slices.ContainsFunc(s.presentLocks(), StuckLock.outlived) {
			return model.ExitFailed.Errorf(codeRefNotUpdated, "cannot keep what %s sent: %w", remote, err).WithFix(model.RepairCommand)
		}
		if git.ExitCode(err) != 1 || attempt == attempts {
			return s.unreachable(ctx, remote, cmd, err)
		}
	}
}

// Branch is a branch of some remote.
type Branch struct{ Remote, Name string }

// Tracking returns the ref that holds the branch as it was last fetched.
func (b Branch) Tracking() string { return "refs/remotes/" + b.Remote + "/" + b.Name }

// refspec is a wildcard, since the branch may not exist there.
func (b Branch) refspec() string { return "+refs/heads/" + b.Name + "*:" + b.Tracking() + "*" }

// FetchBranch brings one branch, if the remote has it.
func (s *Store) FetchBranch(ctx context.Context, b Branch) error {
	return s.fetchFrom(ctx, b.Remote, []string{"--no-prune"}, b.refspec())
}

// Deepen fetches a branch along with all the history that a shallow clone lacks.
func (s *Store) Deepen(ctx context.Context, b Branch) error {
	// A running git goes on believing that the history ends where it did.
	defer s.repo.Objects.Restart()
	return s.fetchFrom(ctx, b.Remote, []string{"--no-prune", "--unshallow"}, b.refspec())
}
