package setup

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"git-decapod/internal/atomicfile"
	"git-decapod/internal/text"
	"git-decapod/model"
)

const maxFileSize = 4 << 20

// edit is a file's text before and after, with plain line ends. No text after means no file.
type edit struct {
	path          string
	before, after string
	exists        bool
	mode          fs.FileMode // kept, since settings may hold keys
	saved         string      // the text before, with the line ends that it has, which are kept
	bom           bool
}

func read(root *os.Root, name string) (edit, error) {
	e := edit{path: name, mode: 0o666}
	info, err := root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return e, nil
	case err != nil:
		return e, model.ExitUsage.Errorf("bad_file", "%w", err).WithFix("make %s a directory of this repository", path.Dir(name))
	case !info.Mode().IsRegular() || info.Size() > maxFileSize:
		return e, model.ExitUsage.Errorf("bad_file", "%s is not a plain file of at most %d MiB", name, maxFileSize>>20).WithFix("move it away, and run the command again")
	}
	data, err := root.ReadFile(name)
	if bytes.IndexByte(data, 0) >= 0 {
		return e, model.ExitUsage.Errorf("bad_file", "%s is in UTF-16, or is not text", name).WithFix("save it as UTF-8, and run the command again")
	}
	e.exists, e.mode = true, info.Mode().Perm()
	e.saved, e.bom = strings.CutPrefix(string(data), text.BOM)
	e.before = strings.ReplaceAll(e.saved, "\r\n", "\n")
	return e, err
}

func (e edit) apply(root *os.Root) (Action, error) {
	if e.after == e.before {
		return Unchanged, nil
	}
	if e.after == "" {
		err := root.Remove(e.path)
		// Only a directory that this has left empty can be removed.
		for dir := path.Dir(e.path); dir != "."; dir = path.Dir(dir) {
			if info, failed := root.Lstat(dir); failed != nil || !info.IsDir() || root.Remove(dir) != nil {
				break
			}
		}
		return Removed, err
	}
	content := text.KeepLineEnds(e.saved, e.after)
	if e.bom {
		content = text.BOM + content
	}
	if err := root.MkdirAll(path.Dir(e.path), 0o777); err != nil {
		return "", err
	}
	return Written, atomicfile.File{Root: root, Path: e.path, Mode: e.mode, Exact: e.exists, Unsynced: true}.Write([]byte(content))
}

func (r Result) apply(root *os.Root, edits []edit) (Result, error) {
	var changed []string
	for _, e := range edits {
		action, err := e.apply(root)
		if err != nil {
			return r, err
		}
		if r.Files = append(r.Files, File{e.path, action}); action != Unchanged {
			changed = append(changed, e.path)
		}
	}
	if len(changed) > 0 {
		r.Next = "commit " + strings.Join(changed, " and ")
	}
	return r, nil
}
