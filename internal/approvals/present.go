package approvals

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"git-decapod/internal/env"
	"git-decapod/internal/text"
	"git-decapod/model"
)

// Past these, a file's change is named with the command that shows it whole.
const (
	maxShownSize  = 512 << 10
	maxShownLines = 200
)

// present puts the findings, and the changes that they are bound to, in front of the maintainer.
func present(ctx context.Context, e *env.Env, verdict model.Verdict, open []model.Finding) (string, error) {
	var out strings.Builder
	for _, file := range Files(open) {
		diff, err := Diff(ctx, e, file)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&out, "%s\n%s\n", text.Line(file.Path), text.Indent("  ", diff))
	}
	fmt.Fprintf(&out, "You are approving, in %s and for as long as it stays as shown:\n", verdict.Subject())
	for _, finding := range open {
		out.WriteString("  " + text.Line(finding.Message) + "\n")
	}
	return out.String(), nil
}

// Open returns the findings that an approval would settle.
func Open(verdict model.Verdict) []model.Finding {
	return slices.DeleteFunc(slices.Clone(verdict.Findings), func(f model.Finding) bool { return f.Key == "" })
}

// Files returns the changes that some findings are bound to, each once.
func Files(findings []model.Finding) (files []model.FileChange) {
	seen := map[model.FileChange]bool{}
	for _, finding := range findings {
		for _, file := range finding.Files {
			if !seen[file] {
				seen[file], files = true, append(files, file)
			}
		}
	}
	return files
}

// Diff shows how one file changes.
func Diff(ctx context.Context, e *env.Env, file model.FileChange) (string, error) {
	var notes string
	switch {
	case file.Old.ID != "" && !file.Old.Blob() || file.New.ID != "" && !file.New.Blob():
		return fmt.Sprintf("(a submodule, from commit %q to %q)\n", file.Old.ID, file.New.ID), nil
	case file.New.ID == "":
		notes = "(deleted)\n"
	case file.Old.ID == "":
		notes = fmt.Sprintf("(added, with mode %o)\n", file.New.Mode)
	case file.Old.Mode != file.New.Mode:
		notes = fmt.Sprintf("(new mode %o)\n", file.New.Mode)
	}
	whole := fmt.Sprintf("git diff %s %s", file.Old.ID.Short(), file.New.ID.Short())
	if file.Old.ID == "" || file.New.ID == "" {
		whole = "git show " + (file.Old.ID + file.New.ID).Short()
	}
	var sides [2]string
	for i, id := range []model.OID{file.Old.ID, file.New.ID} {
		data, err := e.Store.ReadBlob(ctx, id, maxShownSize)
		if err != nil {
			return "", err
		}
		if len(data) > maxShownSize || bytes.IndexByte(data, 0) >= 0 {
			return notes + "(binary or large; see: " + whole + ")\n", nil
		}
		sides[i] = string(data)
	}
	lines := strings.SplitAfter(text.Diff(sides[0], sides[1]), "\n")
	if len(lines) > maxShownLines {
		lines = append(lines[:maxShownLines], fmt.Sprintf("(%d more lines; see: %s)\n", len(lines)-maxShownLines, whole))
	}
	return notes + strings.Join(lines, ""), nil
}
