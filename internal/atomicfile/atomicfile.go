// Package atomicfile replaces a file in one step: a reader finds the old
// content or the new, and a failure leaves the old.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// draftPrefix is also known to the hooks' shim, which must not take a draft for a hook.
const draftPrefix = ".decapod-"

// File says how a path is replaced. A link there is itself replaced, never written through.
type File struct {
	// Root, if there is one, is the directory that Path is in, and that no link may lead out of.
	Root *os.Root
	Path string
	Mode fs.FileMode
	// Exact keeps the umask from narrowing Mode.
	Exact bool
	// Unsynced does not wait for the disk, so a power cut may leave the file empty.
	Unsynced bool
	// Draft is an existing file to write in, whose mode then stands, in place of
	// a new one beside Path. The caller keeps other writers away from it.
	Draft string
}

// DraftError says that no draft could be opened, so nothing was written.
type DraftError struct{ *fs.PathError }

func (e DraftError) Unwrap() error { return e.PathError }

// Write replaces the file with data.
func (f File) Write(data []byte) error {
	return f.Fill(func(draft *os.File) error {
		_, err := draft.Write(data)
		return err
	})
}

// Fill replaces the file with what write puts in an empty draft.
func (f File) Fill(write func(draft *os.File) error) error {
	open, rename, remove := os.OpenFile, os.Rename, os.Remove
	if f.Root != nil {
		open, rename, remove = f.Root.OpenFile, f.Root.Rename, f.Root.Remove
	}
	name, flags := f.Draft, os.O_TRUNC
	if name == "" {
		name, flags = filepath.Join(filepath.Dir(f.Path), draftPrefix+rand.Text()), os.O_CREATE|os.O_EXCL
	}
	draft, err := open(name, os.O_WRONLY|flags, f.Mode.Perm())
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return DraftError{cause}
	} else if err != nil {
		return err
	}
	err = write(draft)
	if err == nil && f.Exact {
		err = draft.Chmod(f.Mode)
	}
	if err == nil && !f.Unsynced {
		err = draft.Sync()
	}
	if err = cmp.Or(err, draft.Close()); err == nil {
		err = rename(name, f.Path)
	}
	if err != nil {
		_ = remove(name)
	}
	return err
}
