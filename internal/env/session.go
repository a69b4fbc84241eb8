package env

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"git-decapod/internal/atomicfile"
	"git-decapod/model"
)

// SessionLength is how long a session lasts after its last use.
const SessionLength = time.Hour

// Session is what is kept of an agent's session. The zero Session is none.
type Session struct {
	Agent model.Actor `json:"agent"`
	// PasswordHash needs no salt or stretching: passwords are random, never chosen.
	PasswordHash string    `json:"password_sha256"`
	ExpiresAt    time.Time `json:"expires_at"`
}

// Live reports whether the session has not expired.
func (s *Session) Live(now time.Time) bool { return now.Before(s.ExpiresAt) }

// Opens reports whether the password is the session's.
func (s *Session) Opens(password string) bool {
	return subtle.ConstantTimeCompare([]byte(hashPassword(password)), []byte(s.PasswordHash)) == 1
}

// Open starts or extends the session. It ends on a whole minute, so that few uses have anything to store.
func (s *Session) Open(password string, now time.Time) {
	s.PasswordHash, s.ExpiresAt = hashPassword(password), now.Add(SessionLength+time.Minute-1).Truncate(time.Minute)
}

// End makes it no session.
func (s *Session) End() { *s = Session{Agent: s.Agent} }

func hashPassword(password string) string {
	sum := sha256.Sum256([]byte(password))
	return hex.EncodeToString(sum[:])
}

// SessionsDir holds one file for each agent of this clone.
func (e *Env) SessionsDir() (string, error) { return e.projectDir(os.UserConfigDir, "sessions") }

func sessionFile(dir string, agent model.Actor) string {
	return filepath.Join(dir, filepath.FromSlash(agent.ID)+".json")
}

// WithSession hands change an agent's session, with other processes kept out,
// and stores what it makes of it unless it fails.
func (e *Env) WithSession(ctx context.Context, agent model.Actor, change func(*Session) error) error {
	dir, err := e.SessionsDir()
	if err != nil {
		return err
	}
	if err = os.MkdirAll(dir, 0o700); err == nil {
		err = e.withLock(ctx, filepath.Join(dir, ".lock"), func() error { return e.changeSession(dir, agent, change) })
	}
	if _, onDisk := errors.AsType[*fs.PathError](err); onDisk {
		return model.ExitFailed.Errorf("session_not_kept", "cannot keep the session of %s: %w", agent, err).
			WithFix("make %s a directory that you can write to", dir)
	}
	return err
}

func (e *Env) changeSession(dir string, agent model.Actor, change func(*Session) error) error {
	before, err := e.SessionOf(agent)
	if err != nil {
		return err
	}
	session := before
	if err := change(&session); err != nil || session == before {
		return err
	}
	if session.PasswordHash == "" {
		return os.Remove(sessionFile(dir, agent))
	}
	data, err := json.Marshal(session)
	if err != nil {
		return err
	}
	return WritePrivate(sessionFile(dir, agent), data)
}

// SessionOf reads an agent's session. A file that is missing or garbled is no session.
func (e *Env) SessionOf(agent model.Actor) (Session, error) {
	dir, err := e.SessionsDir()
	if err != nil {
		return Session{}, err
	}
	var session Session
	data, err := os.ReadFile(sessionFile(dir, agent))
	if errors.Is(err, fs.ErrNotExist) || err == nil && json.Unmarshal(data, &session) != nil {
		session, err = Session{}, nil
	}
	session.Agent = agent
	return session, err
}

// WritePrivate replaces a file in one step, readable by its owner alone.
func WritePrivate(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicfile.File{Path: path, Mode: 0o600, Unsynced: true}.Write(append(data, '\n'))
}
