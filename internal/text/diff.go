package text

import (
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// diffContext is how many unchanged lines stand on each side of a change.
const diffContext = 2

// Diff compares two texts by line. Each line starts with '-', '+' or a space.
func Diff(before, after string) string {
	runs := lineRuns(before, after)
	marks := map[diffmatchpatch.Operation]string{diffmatchpatch.DiffDelete: "-", diffmatchpatch.DiffInsert: "+", diffmatchpatch.DiffEqual: " "}
	var out strings.Builder
	for i, run := range runs {
		shown := slices.Collect(strings.Lines(run.Text))
		if run.Type == diffmatchpatch.DiffEqual {
			shown = nearChanges(shown, i > 0, i < len(runs)-1)
		}
		for _, line := range shown {
			out.WriteString(marks[run.Type] + strings.TrimSuffix(line, "\n") + "\n")
		}
	}
	return out.String()
}

// KeepLineEnds gives an edited text, which has plain line ends, those of the text as it was saved.
// A line that is new takes the commoner of the two.
func KeepLineEnds(saved, edited string) string {
	crlf := strings.Count(saved, "\r\n")
	if crlf == 0 {
		return edited
	}
	end := "\n"
	if 2*crlf > strings.Count(saved, "\n") {
		end = "\r\n"
	}
	var out strings.Builder
	old := slices.Collect(strings.Lines(saved))
	for _, run := range lineRuns(strings.ReplaceAll(saved, "\r\n", "\n"), edited) {
		if run.Type == diffmatchpatch.DiffInsert {
			out.WriteString(strings.ReplaceAll(run.Text, "\n", end))
			continue
		}
		for range strings.Lines(run.Text) {
			if run.Type == diffmatchpatch.DiffEqual {
				out.WriteString(old[0])
			}
			old = old[1:]
		}
	}
	return out.String()
}

func lineRuns(before, after string) []diffmatchpatch.Diff {
	differ := diffmatchpatch.New()
	a, b, lines := differ.DiffLinesToRunes(before, after)
	return differ.DiffCharsToLines(differ.DiffMainRunes(a, b, false), lines)
}

func nearChanges(lines []string, afterChange, beforeChange bool) []string {
	if afterChange && beforeChange && len(lines) <= 2*diffContext+1 {
		return lines
	}
	var kept []string
	if afterChange {
		kept = append(kept, lines[:min(len(lines), diffContext)]...)
	}
	if afterChange && beforeChange {
		kept = append(kept, "...")
	}
	if beforeChange {
		kept = append(kept, lines[max(0, len(lines)-diffContext):]...)
	}
	return kept
}
