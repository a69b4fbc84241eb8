package text

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Cut shortens s to fit a number of columns.
func Cut(s string, width int) string {
	if columns(s) <= width {
		return s
	}
	if plain(s) {
		return s[:max(width-1, 0)] + "…"
	}
	used := 0
	for graphemes := uniseg.NewGraphemes(s); graphemes.Next(); {
		if used += graphemes.Width(); used >= width {
			from, _ := graphemes.Positions()
			return s[:from] + "…"
		}
	}
	return s
}

// Shorten is Cut by characters, for where columns do not matter.
func Shorten(s string, length int) string {
	if utf8.RuneCountInString(s) <= length {
		return s
	}
	return fmt.Sprintf("%.*s…", length-1, s)
}

// plain reports whether each byte of s takes one column, which spares it the far slower count of graphemes.
func plain(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' })
}

func columns(s string) int {
	if plain(s) {
		return len(s)
	}
	return uniseg.StringWidth(s)
}

// Wrap breaks one line into lines of a number of columns, at spaces and after wide characters.
// A longer word stays whole, so that a path or an id can still be copied.
func Wrap(s string, width int) (lines []string) {
	start, used := 0, 0     // of the line
	word, sinceWord := 0, 0 // the last place where it can be broken
	for graphemes := uniseg.NewGraphemes(s); graphemes.Next(); {
		space := graphemes.Str() == " "
		if !space && used+graphemes.Width() > width && word > start {
			lines = append(lines, strings.TrimRight(s[start:word], " "))
			start, used = word, sinceWord
		}
		used, sinceWord = used+graphemes.Width(), sinceWord+graphemes.Width()
		if space || graphemes.Width() > 1 {
			_, word = graphemes.Positions()
			sinceWord = 0
		}
	}
	return append(lines, s[start:])
}
