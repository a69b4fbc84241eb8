package env

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"

	"git-decapod/internal/atomicfile"
	"git-decapod/model"
)

// badFile is the error for a file that the user named, and that cannot be used.
func badFile(name string, problem error) error {
	return model.ExitUsage.Errorf("bad_file", "cannot use %s: %w", name, problem).WithFix("check the file's name")
}

var errSpecial = errors.New("it is not a regular file")

// ReplaceFile leaves a file that the user named whole, or as it was. Like a
// shell's redirection, it follows a link and keeps the file's mode.
func (p Process) ReplaceFile(name string, write func(io.Writer) error) error {
	file := atomicfile.File{Path: p.Locate(name), Mode: 0o666}
	if target, err := filepath.EvalSymlinks(file.Path); err == nil {
		file.Path = target
	}
	if info, err := os.Lstat(file.Path); err == nil {
		if file.Mode, file.Exact = info.Mode().Perm(), true; !info.Mode().IsRegular() {
			return badFile(name, errSpecial)
		}
	}
	err := file.Fill(func(draft *os.File) error {
		buffered := bufio.NewWriterSize(draft, 64<<10)
		return cmp.Or(write(buffered), buffered.Flush())
	})
	if unopened, ok := errors.AsType[atomicfile.DraftError](err); ok {
		return badFile(name, unopened.Err)
	}
	return err
}

// OpenFile opens a regular file that the user named.
func (p Process) OpenFile(name string) (*os.File, error) {
	if info, err := os.Stat(p.Locate(name)); err == nil && !info.Mode().IsRegular() {
		return nil, badFile(name, errSpecial)
	}
	file, err := os.Open(p.Locate(name))
	if err != nil {
		return nil, badFile(name, errors.Unwrap(err))
	}
	return file, nil
}
