package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"git-decapod/internal/env"
	"git-decapod/internal/setup"
	"git-decapod/model"
	"git-decapod/workspaces"
)

// maxName bounds the part of a client's name that becomes its agent's.
const maxName = 32

// instance is the agent that a server acts as. Its lock file says that a
// server made it, and the lock that the server still runs.
type instance struct {
	env.Identity
	lock *flock.Flock
}

// agentName makes what a client calls itself into a name that an agent can have.
func agentName(client *sdk.Implementation) string {
	var name string
	if client != nil {
		name = strings.Join(strings.FieldsFunc(strings.ToLower(client.Name), func(r rune) bool { return !model.IsName(string(r)) }), "-")
	}
	// Trust accrues to the name, so claude-code must be the claude that the hooks and the instructions speak of.
	for _, known := range setup.Clients() {
		if strings.HasPrefix(name, known.Name+"-") {
			return known.Name
		}
	}
	return cmp.Or(name[:min(len(name), maxName)], "agent")
}

// identify returns the server's instance, which the first call mints.
func (s *server) identify(client *sdk.Implementation) (self *instance, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.self == nil {
		s.self, err = s.take(model.Actor{ID: env.NewInstance(model.Actor{ID: cmp.Or(s.Agent, agentName(client))})})
	}
	return s.self, err
}

func (s *server) lockFile(agent model.Actor) string {
	return filepath.Join(s.sessions, filepath.FromSlash(agent.ID)+".server")
}

// served reports whether the agent is, or was, the instance of some server of this clone.
func (s *server) served(agent model.Actor) bool {
	_, err := os.Stat(s.lockFile(agent))
	return err == nil
}

func (s *server) take(agent model.Actor) (*instance, error) {
	lock, locked := flock.New(s.lockFile(agent)), false
	err := os.MkdirAll(filepath.Dir(lock.Path()), 0o700)
	if err == nil {
		locked, err = lock.TryLock()
	}
	if err != nil {
		return nil, model.ExitFailed.Errorf("session_not_kept", "cannot keep the session of %s: %w", agent, err).
			WithFix("make %s a directory that you can write to", s.sessions)
	}
	if !locked {
		return nil, model.ExitDenied.Errorf("session_held", "%s is the agent of another server, which is still running", agent).
			WithFix("leave its work to it, or stop that server first")
	}
	return &instance{Actor: agent, Password: rand.Text(), lock: lock}, nil
}

// become makes the server a given instance. It takes up a stored password only
// where a server that has ended left it.
func (s *server) become(ctx context.Context, e *env.Env, agent model.Actor) error {
	inherited := s.served(agent)
	next, err := s.take(agent)
	if err != nil {
		return err
	}
	own, err := next.workspaces(e)
	if inherited && len(own) > 0 {
		next.Password = cmp.Or(own[0].Password, next.Password)
	}
	if err == nil {
		err = next.keepSession(ctx, e)
	}
	if err != nil {
		next.unlock(!inherited)
		return err
	}
	s.mu.Lock()
	before := s.self
	s.self = next
	s.mu.Unlock()
	if before != nil {
		before.retire(ctx, e)
	}
	return nil
}

// leave gives up the server's instance.
func (s *server) leave(ctx context.Context) {
	if s.self != nil {
		s.process.WarnOf("the session stays open", s.pool.With(ctx, s.processOf(s.self), func(e *env.Env) error {
			s.self.retire(ctx, e)
			return nil
		}))
	}
}

// processOf names the agent in the environment, so that the hooks which git runs for an operation know it too.
func (s *server) processOf(self *instance) env.Process {
	process := s.process
	process.Environ = append(slices.Clip(process.Environ), env.VarAgent+"="+self.ID, env.VarPassword+"="+self.Password)
	return process
}

func (i *instance) workspaces(e *env.Env) ([]workspaces.Workspace, error) {
	all, err := workspaces.List(e.Repo)
	return slices.DeleteFunc(all, func(w workspaces.Workspace) bool { return !w.Agent.Is(i.Actor) }), err
}

// keepSession opens the session, or opens it again after idle hours. The password
// stays the same, so commands that run in the agent's workspaces share the session.
func (i *instance) keepSession(ctx context.Context, e *env.Env) error {
	if session, err := e.SessionOf(i.Actor); err == nil && session.Opens(i.Password) && session.Live(e.Now().Add(10*time.Minute)) {
		return nil
	}
	err := e.WithSession(ctx, i.Actor, func(session *env.Session) error {
		if session.Live(e.Now()) && !session.Opens(i.Password) {
			return model.ExitDenied.Errorf("session_held", "%s has a session that this server did not open", i.Actor).
				WithFix("once its holder is done, a person can end it: git decapod session release --agent %s", i.Actor)
		}
		session.Open(i.Password, e.Now())
		return nil
	})
	if err != nil {
		return err
	}
	own, err := i.workspaces(e)
	for _, w := range own {
		if err == nil && w.Password != i.Password {
			err = w.SetPassword(i.Password)
		}
	}
	return err
}

// retire leaves an instance that has workspaces for a later server to resume, and no trace of any other.
func (i *instance) retire(ctx context.Context, e *env.Env) {
	own, err := i.workspaces(e)
	spent := err == nil && len(own) == 0
	if spent {
		e.WarnOf("the session stays open", e.WithSession(ctx, i.Actor, func(session *env.Session) error {
			if session.Opens(i.Password) {
				session.End()
			}
			return nil
		}))
	}
	i.unlock(spent)
}

func (i *instance) unlock(forget bool) {
	_ = i.lock.Close()
	if forget {
		_ = os.Remove(i.lock.Path())
	}
}
