package model

import (
	"slices"
	"time"
)

// Where a project keeps what people write and review.
const (
	PolicyDir   = ".decapod"
	ProofsFile  = PolicyDir + "/proofs.toml"
	PolicyFile  = PolicyDir + "/policy.toml"
	SignersFile = PolicyDir + "/allowed_signers"
)

// Defaults for what the policy files leave out.
const (
	DefaultTimeout = 10 * time.Minute
	DefaultLease   = 2 * time.Hour
)

// Stage is the earliest moment at which a gate must pass.
type Stage string

// The stages. A commit gate is a push gate as well.
const (
	StageCommit Stage = "commit"
	StagePush   Stage = "push"
)

// Gate is a command whose success proves something about a tree.
type Gate struct {
	Name     string
	Command  string   // a shell line, or a program when Args is not nil
	Args     []string // the program's arguments
	Required bool
	Stage    Stage
	Timeout  time.Duration
	Inputs   Globs  // empty means the whole tree
	Tests    Globs  // which files are this gate's tests
	Expect   string // a regular expression that some line of a passing run's output matches
	Image    Image  // if set, the setup and the command run in a container made from it
	// MaxAge is how long a pass counts in health; zero is for ever. It is no part of a key.
	MaxAge time.Duration
}

// CommandLine shows what the gate runs, as one would type it.
func (g Gate) CommandLine() string {
	if g.Args == nil {
		return g.Command
	}
	line := ShellWord(g.Command)
	for _, arg := range g.Args {
		line += " " + ShellWord(arg)
	}
	return line
}

// Setup says how a checkout is made ready for gates.
type Setup struct {
	Command string // a shell line
	Inputs  Globs  // Command runs again when these change
	Keep    Globs  // ignored paths that survive between runs in a scratch checkout
	Copy    Globs  // ignored files brought along from the main checkout
}

// Proofs is the content of proofs.toml.
type Proofs struct {
	Setup Setup
	Gates []Gate
}

// Policy is the content of policy.toml.
type Policy struct {
	Maintainers  []string
	Protected    Globs // branch names
	Unguarded    Globs // branch names
	GuardedPaths Globs
	Lease        time.Duration
	StateURL     string // the repository that holds the team's state, where the policy says
	StateBranch  string // the branch that holds it there, in place of refs/decapod/state
	Exceptions   []Exception
	// Runners, if there are any, are those whose signed runs alone count for a protected branch.
	Runners []string
	// RequireWorkUnit makes every change to a protected branch belong to a task.
	RequireWorkUnit bool
	// DecisionPaths are where a change wants an active decision.
	DecisionPaths Globs

	Container ContainerPolicy
	Trust     TrustPolicy
	Generated Globs // files whose lines do not count against an agent's limit
}

// MayApprove reports whether an actor's approval counts. Where the policy
// names no maintainer any person's does, or it could never be changed.
func (p Policy) MayApprove(a Actor) bool {
	return a.Person && (len(p.Maintainers) == 0 || p.IsMaintainer(a))
}

// IsRunner reports whether any of the identities is one of the policy's runners.
func (p Policy) IsRunner(identities ...string) bool {
	return slices.ContainsFunc(identities, func(id string) bool { return listed(p.Runners, Person(id)) })
}

func listed(emails []string, a Actor) bool {
	return slices.ContainsFunc(emails, func(email string) bool { return Person(email).Is(a) })
}

// IsMaintainer reports whether the actor is a person whom the policy lists.
func (p Policy) IsMaintainer(a Actor) bool { return listed(p.Maintainers, a) }
