package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// ReadOnly reports whether err comes from a repository that this process may not write to.
func ReadOnly(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

// TryObjects returns the system's reason why no object can be written, which git's own errors do not carry.
func (r *Repo) TryObjects() error {
	probe, err := os.MkdirTemp(filepath.Join(r.CommonDir, "objects"), "tmp_")
	if err != nil {
		return err
	}
	return os.Remove(probe)
}
