package flow

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/hooks/install"
	"git-decapod/internal/doctor"
	"git-decapod/internal/env"
	"git-decapod/internal/setup"
	"git-decapod/model"
	"git-decapod/workspaces"
	"git-decapod/workspaces/scratch"
)

// Uninstalled says what went and what stays.
type Uninstalled struct {
	Removed []string `json:"removed"`
	Kept    []Kept   `json:"kept"`
}

// Kept is something that uninstall left, and why.
type Kept struct {
	What string `json:"what"`
	Why  string `json:"why"`
}

type uninstaller struct {
	Uninstalled
	*doctor.Clone
}

// Uninstall takes out of the clone all that init and use have put there, except
// the state and work. It can be run again after a failure, and goes on from there.
func Uninstall(ctx context.Context, p env.Process, _ struct{}) (Uninstalled, error) {
	clone, err := doctor.Open(ctx, p)
	if err != nil {
		return Uninstalled{}, err
	}
	defer clone.Close()
	u := uninstaller{Uninstalled{Removed: []string{}, Kept: []Kept{}}, clone}
	// What was fetched joins the state before its refs go, and a damaged state may need them.
	if _, err := u.Store.Snapshot(ctx); err != nil {
		return u.Uninstalled, err
	}
	for _, step := range []func(context.Context) error{u.scratch, u.hooks, u.workspaces, u.refs, u.config, u.sessions, u.localFiles, u.rest, u.clients} {
		if err := step(ctx); err != nil {
			return u.Uninstalled, err
		}
	}
	// What git said of other clones goes too, and is asked again.
	return u.Uninstalled, os.RemoveAll(p.SurveyDir)
}

func (u *uninstaller) removed(format string, args ...any) {
	if what := fmt.Sprintf(format, args...); !slices.Contains(u.Removed, what) {
		u.Removed = append(u.Removed, what)
	}
}

func (u *uninstaller) keep(what, why string) {
	if kept := (Kept{what, why}); !slices.Contains(u.Kept, kept) {
		u.Kept = append(u.Kept, kept)
	}
}

func (u *uninstaller) removeDir(what, dir string) error {
	if _, err := os.Lstat(dir); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	u.removed("%s, %s", what, dir)
	return os.RemoveAll(dir)
}

// scratch comes first, so that a running gate stops the uninstall before anything else has gone.
func (u *uninstaller) scratch(context.Context) error {
	dir, err := u.ScratchDir()
	if err == nil {
		err = scratch.NewPool(u.Repo, dir, u.Environ).Remove()
	}
	if err != nil {
		return err
	}
	return u.removeDir("the scratch checkouts", dir)
}

func (u *uninstaller) sessions(context.Context) error {
	dir, err := u.SessionsDir()
	if err != nil {
		return err
	}
	return u.removeDir("the agents' sessions", dir)
}

func (u *uninstaller) hooks(ctx context.Context) error {
	for _, dir := range checkouts(u.Env) {
		reports, err := onHooksIn(ctx, u.Env, dir, install.Uninstall)
		if err != nil {
			return err
		}
		for _, report := range reports {
			if report.Changed {
				u.removed("the %s hook", report.Hook)
			}
			if report.Fix != "" {
				u.keep("the "+string(report.Hook)+" hook", report.Detail+"; "+report.Fix)
			}
		}
	}
	return nil
}

func (u *uninstaller) refs(ctx context.Context) error {
	for _, refspec := range env.Refspecs(u.Repo.Config) {
		if err := u.Repo.DropConfig(ctx, refspec.Key(), refspec.Value); err != nil {
			return err
		}
		u.removed("the state's refspecs in %s", refspec.Key())
	}
	for _, ref := range u.Store.TrackingRefs(ctx) {
		if err := u.Store.DropRef(ctx, ref); err != nil {
			return err
		}
		u.removed("what was fetched, in %s", gitstore.TrackingRoot)
	}
	// git leaves the empty directory behind.
	_ = os.Remove(filepath.Join(u.Repo.CommonDir, gitstore.TrackingRoot))
	return nil
}

// config spares a base that init would not choose again, which is the user's,
// and the state's place: without that, the state would go to origin.
func (u *uninstaller) config(ctx context.Context) error {
	settings, _ := u.Repo.Git("config", "--local", "-z", "--get-regexp", `^decapod\.`).Records(ctx)
	for _, setting := range settings {
		switch key, value, _ := strings.Cut(setting, "\n"); {
		case key == env.ConfigAdopted, key == env.ConfigBase && value == u.guessedBase(ctx):
			if err := u.Repo.DropConfig(ctx, key, value); err != nil {
				return err
			}
			u.removed("git config %s", key)
		case key == gitstore.ConfigRemote, strings.EqualFold(key, gitstore.ConfigStateBranch):
			u.keep("git config "+key, "it says where the state belongs")
		default:
			u.keep("git config "+key, "it is your own setting")
		}
	}
	return nil
}

func (u *uninstaller) guessedBase(ctx context.Context) string {
	p := u.Process
	p.Offline = true
	e, err := env.Open(ctx, p)
	if err != nil {
		return ""
	}
	defer e.Close()
	delete(e.Repo.Config, env.ConfigBase)
	return e.BaseBranch(ctx)
}

func (u *uninstaller) localFiles(context.Context) error {
	u.Store.Close()
	return u.removeDir("the index, logs and locks", u.Store.LocalDir())
}

func (u *uninstaller) rest(ctx context.Context) error {
	for _, kept := range []Kept{
		{gitstore.StateRef, "it is the state"},
		{gitstore.NotesRef, "it holds the receipts"},
		{workspaces.RescuePrefix, "it holds work from pruned workspaces"},
	} {
		refs, err := u.Repo.Git("for-each-ref", "--count=1", kept.What).Lines(ctx)
		if err != nil {
			return err
		}
		if len(refs) > 0 {
			u.keep(kept.What, kept.Why)
		}
	}
	for _, kept := range []Kept{
		{filepath.Join(u.Repo.WorkTree, model.PolicyDir), "the policy is the project's"},
		{filepath.Join(u.Repo.CommonDir, gitstore.DamagedDir), "it holds damaged files that doctor set aside"},
	} {
		if _, err := os.Stat(kept.What); err == nil {
			u.keep(kept.What, kept.Why)
		}
	}
	return nil
}

// clients only names the agents' settings: they are tracked, so a change to them is the project's to make.
func (u *uninstaller) clients(context.Context) error {
	if u.Repo.WorkTree == "" {
		return nil
	}
	connections, err := setup.Connections(u.Repo.WorkTree)
	for _, c := range connections {
		fix := "git decapod setup " + c.Client.Name + " --remove"
		if c.Own {
			fix = "delete your own decapod entry there, and run " + fix
		}
		u.keep(filepath.Join(u.Repo.WorkTree, c.Path), c.Client.Title+" still calls git decapod through it; to end that: "+fix)
	}
	return err
}
