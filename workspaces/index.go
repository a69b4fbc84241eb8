package workspaces

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"git-decapod/internal/git"
)

const modeGitlink = "160000"

// entry is one line of an index.
type entry struct {
	tag                    string // as `git ls-files -v` prints it
	mode, oid, stage, path string
}

func (e entry) assumedUnchanged() bool { return e.tag == strings.ToLower(e.tag) }

func (e entry) skipped() bool { return strings.EqualFold(e.tag, "S") }

func readIndex(ctx context.Context, r git.Runner) ([]entry, error) {
	records, err := r.Git("ls-files", "-z", "-v", "--stage").Records(ctx)
	if err != nil {
		return nil, err
	}
	entries := make([]entry, len(records))
	for i, record := range records {
		about, path, _ := strings.Cut(record, "\t")
		fields := strings.Fields(about)
		if len(fields) != 4 {
			return nil, fmt.Errorf("git ls-files printed %q", record)
		}
		entries[i] = entry{tag: fields[0], mode: fields[1], oid: fields[2], stage: fields[3], path: path}
	}
	return entries, nil
}

// spareIndex runs git on an index that is thrown away afterwards.
type spareIndex struct {
	runner git.Runner
	file   string
}

// copyIndex starts a spare index as a copy of a file, or empty when there is none.
func copyIndex(r git.Runner, file string) (spareIndex, error) {
	dir, err := os.MkdirTemp("", "decapod-index-")
	if err != nil {
		return spareIndex{}, err
	}
	spare := filepath.Join(dir, "index")
	index := spareIndex{runner: r.WithEnv("GIT_INDEX_FILE=" + spare), file: spare}
	info, err := copyFile(file, spare)
	if err == nil {
		// Git rereads the files that are as new as the index. A later time would hide their edits.
		err = os.Chtimes(spare, info.ModTime(), info.ModTime())
	}
	if err != nil && !absent(err) {
		index.discard()
		return spareIndex{}, fmt.Errorf("copy the index: %w", err)
	}
	return index, nil
}

// git keeps the index in one piece: writing a split one would add files to the
// git directory, and could expire the one that the real index needs.
func (i spareIndex) git(args ...string) git.Cmd {
	return i.runner.Git(append([]string{"-c", "core.splitIndex=false"}, args...)...)
}

func (i spareIndex) discard() { _ = os.RemoveAll(filepath.Dir(i.file)) }

// terminated is the input of a command that reads items, each ending in end.
func terminated(items []string, end string) *strings.Reader {
	if len(items) == 0 {
		return strings.NewReader("")
	}
	return strings.NewReader(strings.Join(items, end) + end)
}
