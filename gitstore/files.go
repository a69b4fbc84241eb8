package gitstore

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"git-decapod/internal/git"
)

// fileModes gives what we create the access that git gives its own files.
type fileModes struct {
	shared fs.FileMode // the object directory's mode under core.sharedRepository, or 0
}

func modesOf(repo *git.Repo) fileModes {
	private := []string{"", "0", "false", "no", "off", "umask"}
	if slices.Contains(private, strings.ToLower(repo.Config.Get("core.sharedRepository"))) {
		return fileModes{}
	}
	info, err := os.Stat(repo.ObjectDir)
	if err != nil {
		return fileModes{}
	}
	return fileModes{shared: info.Mode() & (fs.ModePerm | fs.ModeSetgid)}
}

// object is the mode of a loose object. Who may read it is settled by its directory.
func (m fileModes) object() fs.FileMode {
	if m.shared == 0 {
		return 0o444
	}
	return m.shared & 0o444
}

func (m fileModes) mkdir(path string) (created bool, err error) {
	err = os.Mkdir(path, 0o777)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	if err == nil && m.shared != 0 {
		err = os.Chmod(path, m.shared)
	}
	return err == nil, err
}

// touch creates an empty file unless it exists.
func (m fileModes) touch(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if m.shared != 0 {
		err = file.Chmod(m.shared & 0o666)
	}
	return errors.Join(err, file.Close())
}

// LocalDir returns the directory of this clone's disposable files, which may not exist yet.
func (s *Store) LocalDir() string { return filepath.Join(s.repo.CommonDir, "decapod") }

// LocalFile returns the path of a disposable file, which it creates if need
// be, along with the directories above it.
func (s *Store) LocalFile(names ...string) (string, error) {
	path, modes := s.LocalDir(), modesOf(s.repo)
	for _, name := range names {
		if _, err := modes.mkdir(path); err != nil {
			return "", s.explainAccess(err)
		}
		path = filepath.Join(path, name)
	}
	return path, s.explainAccess(modes.touch(path))
}

// Recall returns what Remember last kept under a name, or "".
func (s *Store) Recall(name string) string {
	data, _ := os.ReadFile(filepath.Join(s.LocalDir(), name))
	return string(data)
}

// Remember keeps a hint that spares later commands some work. Losing it is harmless.
func (s *Store) Remember(name, value string) {
	if s.peeking {
		return
	}
	if path, err := s.LocalFile(name); err == nil {
		_ = os.WriteFile(path, []byte(value), 0o666)
	}
}

// CheckWritable fails for a git that is too old or a state that is too new.
// Transactions check both themselves; this is for what is set up ahead of them.
func (s *Snapshot) CheckWritable(ctx context.Context) error {
	if err := s.store.repo.CheckVersion(); err != nil {
		return err
	}
	_, err := s.root(ctx)
	return err
}
