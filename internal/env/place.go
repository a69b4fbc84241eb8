package env

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"git-decapod/gitstore"
	"git-decapod/internal/git"
	"git-decapod/model"
)

// StateRemote is the name of the remote that is added for a policy's state_url.
const StateRemote = "decapod"

// CodeStateElsewhere is the code of the error in a clone that does not keep its state where the policy says.
const CodeStateElsewhere = "state_elsewhere"

func (e *Env) connect() error {
	return e.Store.Connect(gitstore.Access{Token: sync.OnceValue(e.Token), Permit: e.permitExchange})
}

// permitExchange stands before every fetch and push of the state.
func (e *Env) permitExchange(ctx context.Context, push bool) error {
	if err := e.checkPlace(ctx); err != nil {
		return err
	}
	if published, err := e.Store.Published(ctx); published != "" || err != nil {
		return err
	}
	// The place is new to this clone, and may have been configured by hand.
	if push {
		e.WarnOfUnstatedPlace(ctx)
	}
	if e.Repo.Config.Bool(ConfigAdopted) {
		e.WarnOf("plain git fetch will not bring the state", e.Configure(ctx))
	}
	return nil
}

// Join configures the clone from the base's policy, where the user has not, and fetches the state from there.
func (e *Env) Join(ctx context.Context) error {
	if _, err := e.followPolicy(ctx); err != nil || e.Store.Remote() == nil {
		return err
	}
	err := e.Fetch(ctx)
	if err != nil && !model.HasCode(err, CodeStateElsewhere) {
		return err
	}
	// That fetch also brought the base, whose policy may now say more.
	if changed, failed := e.followPolicy(ctx); failed != nil || !changed {
		return cmp.Or(failed, err)
	}
	return e.Fetch(ctx)
}

// A step is a piece of git configuration that the policy calls for.
type step struct{ key, value string }

// stepsToPlace returns the configuration that this clone lacks, if it is to keep the state where the policy says.
func (e *Env) stepsToPlace(ctx context.Context) (policy model.Policy, steps []step, err error) {
	if policy, err = e.Policy(ctx); err != nil {
		return policy, nil, err
	}
	if policy.StateBranch == e.BaseBranch(ctx) {
		return policy, nil, model.ExitUsage.Errorf("bad_policy", "%s: state_branch is %q, which is the default branch", model.PolicyFile, policy.StateBranch).
			WithFix(`name a branch that holds no code, as in "decapod-state"`)
	}
	steps = e.stepsFor(policy)
	if slices.ContainsFunc(steps, func(s step) bool { return s.key == gitstore.ConfigRemote }) {
		// A fork's base would follow the state away from upstream, and tasks would then land in the fork.
		if from := e.remoteBase(ctx).Remote; from != e.homeRemote() {
			steps = slices.Insert(steps, 0, step{ConfigBaseRemote, from})
		}
	}
	return policy, steps, nil
}

// Misplaced reports whether this clone keeps the state elsewhere than a policy says.
func (e *Env) Misplaced(policy model.Policy) bool { return len(e.stepsFor(policy)) > 0 }

func (e *Env) stepsFor(policy model.Policy) (steps []step) {
	config := e.Repo.Config
	// A policy that names a repository and no branch means refs/decapod/state.
	// The branch is set first, so that no other process finds the remote without it.
	if (policy.StateURL != "" || policy.StateBranch != "") && config.Get(gitstore.ConfigStateBranch) != policy.StateBranch {
		steps = append(steps, step{gitstore.ConfigStateBranch, policy.StateBranch})
	}
	switch remote := e.Store.Remote(); {
	case policy.StateURL != "" && (remote == nil || !e.leadsTo(remote.Name, policy.StateURL)):
		steps = append(steps, e.stepsToURL(policy.StateURL)...)
	case policy.StateBranch != "" && remote == nil && len(config.Remotes()) > 0:
		steps = append(steps, step{gitstore.ConfigRemote, cmp.Or(e.homeRemote(), config.Remotes()[0])})
	}
	return steps
}

// leadsTo reports whether a remote both fetches from one repository and pushes to it alone.
func (e *Env) leadsTo(remote, address string) bool {
	urls := slices.Concat(e.Repo.Config.All("remote."+remote+".url"), e.Repo.Config.All("remote."+remote+".pushurl"))
	return !slices.ContainsFunc(urls, func(url string) bool { return !git.SameRepository(url, address) })
}

func (e *Env) stepsToURL(address string) []step {
	remotes := e.Repo.Config.Remotes()
	if i := slices.IndexFunc(remotes, func(name string) bool { return e.leadsTo(name, address) }); i >= 0 {
		return []step{{gitstore.ConfigRemote, remotes[i]}}
	}
	name := StateRemote
	for n := 2; slices.Contains(remotes, name); n++ {
		name = fmt.Sprintf("%s-%d", StateRemote, n)
	}
	return []step{{"remote." + name + ".url", address}, {gitstore.ConfigRemote, name}}
}

// overrules reports whether a step would undo something that the user has set.
func (e *Env) overrules(s step) bool { return e.Repo.Config.Get(s.key) != "" }

// followPolicy takes the steps, unless one of them is for the user to take.
func (e *Env) followPolicy(ctx context.Context) (changed bool, err error) {
	e.placed = true
	if base, err := e.Base(ctx); err != nil || e.Offline && !base.Governed {
		// Offline, the working tree's policy may be a mere branch's.
		return false, err
	}
	policy, steps, err := e.stepsToPlace(ctx)
	if err != nil || len(steps) == 0 || slices.ContainsFunc(steps, e.overrules) {
		return false, err
	}
	err = e.Exclusively(ctx, "config", func() error {
		for _, s := range steps {
			if err := e.Repo.SetConfig(ctx, s.key, s.value); err != nil {
				return err
			}
		}
		return e.connect()
	})
	if err == nil {
		e.ForgetBase()
		e.Notef("the state is kept %s, as the policy says", placeOf(policy))
	}
	return err == nil, err
}

// checkPlace refuses a clone that would keep a second state, in which a claim could have a second winner.
func (e *Env) checkPlace(ctx context.Context) error {
	policy, steps, err := e.stepsToPlace(ctx)
	if err != nil || len(steps) == 0 {
		return err
	}
	fix := []string{"git decapod init"}
	if e.Repo.WorkTree == "" {
		fix = []string{"git decapod sync"}
	}
	if e.Repo.WorkTree == "" || slices.ContainsFunc(steps, e.overrules) {
		for i, s := range steps {
			fix = slices.Insert(fix, i, "git config "+s.key+" "+model.ShellWord(s.value))
		}
	}
	return model.ExitUsage.Errorf(CodeStateElsewhere, "the policy keeps the state %s, and this clone is configured to keep it elsewhere", placeOf(policy)).
		WithFix("%s", strings.Join(fix, " && "))
}

func placeOf(policy model.Policy) string {
	var words []string
	if policy.StateBranch != "" {
		words = append(words, "on the branch "+policy.StateBranch)
	}
	if policy.StateURL != "" {
		words = append(words, "at "+policy.StateURL)
	}
	return strings.Join(words, " ")
}
