package env

import (
	"maps"
	"slices"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/internal/git"
	"git-decapod/model"
)

// Refspec is one that makes a fetch from a remote bring the state.
type Refspec struct {
	Remote, Value string
	For           string // the remote whose tracking refs it fills
}

// Key is the git configuration that holds the refspec.
func (r Refspec) Key() string { return "remote." + r.Remote + ".fetch" }

// Refspecs lists ours, of every remote.
func Refspecs(config git.Config) (all []Refspec) {
	for _, key := range slices.Sorted(maps.Keys(config)) {
		remote := strings.TrimSuffix(strings.TrimPrefix(key, "remote."), ".fetch")
		for _, value := range config[key] {
			_, target, ours := strings.Cut(value, ":"+gitstore.TrackingRoot)
			if refspec := (Refspec{remote, value, target[:max(0, strings.LastIndex(target, "/"))]}); ours && key == refspec.Key() {
				all = append(all, refspec)
			}
		}
	}
	return all
}

// RenamedTo returns what a remote that held the state is called now, or "" if it has not been renamed.
// `git remote rename` carries our refspecs along as they are, which shows where it went.
func RenamedTo(config git.Config, name string) string {
	for _, refspec := range Refspecs(config) {
		if refspec.For == name && !config.HasRemote(name) && config.HasRemote(refspec.Remote) {
			return refspec.Remote
		}
	}
	return ""
}

// CheckShared keeps a clone whose origin was renamed from passing for one that keeps its state to itself.
func (e *Env) CheckShared() error {
	if e.Store.Remote() != nil || e.Repo.Config.Get(gitstore.ConfigRemote) != "" {
		return nil
	}
	name := RenamedTo(e.Repo.Config, "origin")
	if name == "" {
		return nil
	}
	return model.ExitUsage.Errorf("remote_renamed", "the state's remote, origin, is now called %s, so the state is not shared", name).
		WithFix("git decapod doctor --fix; or, to keep it in this clone: git config %s none", gitstore.ConfigRemote)
}
