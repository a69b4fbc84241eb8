package interview

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"git-decapod/internal/atomicfile"
	"git-decapod/internal/text"
	"git-decapod/model"
)

// DocumentDir is apart from docs itself, where a project often has pages of the same names.
const DocumentDir = "docs/project"

// What became of a document.
const (
	Created   = "created"
	Refreshed = "refreshed"
	Unchanged = "unchanged"
	Kept      = "kept" // somebody has edited it, or wrote it
)

// A document ends in the digest of what is above, so that any clone can tell whether it has been edited.
const (
	sealStart = "\n<!-- Written by git decapod interview, which leaves this file alone once it is edited. "
	sealEnd   = " -->\n"
)

// Document says what became of one file.
type Document struct {
	Path   string `json:"path"`
	Status string `json:"status"`
	// Diff is what would have changed in one that was kept.
	Diff string `json:"diff,omitempty"`
}

// Place is where a document states an answer.
type Place struct {
	Source  string // as a node cites it
	Content string // of the whole file
}

func seal(body string) string { return sealStart + model.Digest(body)[:16] + sealEnd }

// WriteDocuments brings the documents from one standing to the next, and says
// where each answer is now stated. An edited document may lack some.
func WriteDocuments(root *os.Root, before, now Standing) ([]Document, map[string]Place, error) {
	var documents []Document
	places := map[string]Place{}
	for _, l := range layouts() {
		earlier, _ := l.render(before)
		body, lines := l.render(now)
		document := Document{Path: DocumentDir + "/" + l.file}
		content, err := document.write(root, earlier, body)
		if err != nil {
			return nil, nil, model.ExitFailed.Errorf("cannot_write", "cannot write %s: %w", document.Path, err).
				WithFix("the answers are kept; make %s a directory of the repository that you can write to, then: git decapod interview finish", DocumentDir)
		}
		documents = append(documents, document)
		stated := strings.Split(content, "\n")
		for id, line := range lines {
			if at := slices.Index(stated, line); at >= 0 {
				places[id] = Place{Source: fmt.Sprintf("file:%s#L%d", document.Path, at+1), Content: content}
			}
		}
	}
	return documents, places, nil
}

// write returns the text that the file has afterwards.
func (d *Document) write(root *os.Root, earlier, body string) (string, error) {
	fresh := body + seal(body)
	info, err := root.Lstat(d.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		d.Status = Created
		return fresh, replace(root, d.Path, fresh, 0o666)
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		d.Status, d.Diff = Kept, text.Diff("", body)
		return "", nil
	}
	data, err := text.ReadStart(root.FS(), d.Path, maxRead)
	if err != nil {
		return "", err
	}
	found := text.DecodeLines(data)
	above, _, _ := strings.Cut(found, sealStart)
	switch {
	case found == fresh:
		d.Status = Unchanged
	case found == above+seal(above):
		d.Status = Refreshed
		if strings.Contains(string(data), "\r\n") {
			return fresh, replace(root, d.Path, strings.ReplaceAll(fresh, "\n", "\r\n"), info.Mode())
		}
		return fresh, replace(root, d.Path, fresh, info.Mode())
	case strings.Contains(found, strings.TrimSpace(seal(body))):
		d.Status = Kept
	// Knowing what it was before the edits, we can leave those out of the difference.
	case strings.Contains(found, strings.TrimSpace(seal(earlier))):
		d.Status, d.Diff = Kept, text.Diff(earlier, body)
	default:
		if d.Status = Kept; above != body {
			d.Diff = text.Diff(above, body)
		}
	}
	// Sources are pinned in a file as it is, so one in another encoding cannot be cited.
	if !utf8.Valid(data) {
		return "", nil
	}
	return found, nil
}

// replace never leaves half a document, which would look edited from then on.
func replace(root *os.Root, path, content string, mode fs.FileMode) error {
	if err := root.MkdirAll(DocumentDir, 0o777); err != nil {
		return err
	}
	return atomicfile.File{Root: root, Path: path, Mode: mode, Unsynced: true}.Write([]byte(content))
}
