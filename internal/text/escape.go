// Package text decodes the text that comes in, and escapes and lays out what goes out.
package text

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// harmful reports whether a terminal would act on r, or reorder a line by it, instead of showing it.
func harmful(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == '\x7f'
	}
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\u2028' || r == '\u2029'
}

// Line shows s on one line, with whatever a terminal would act on spelled out.
func Line(s string) string { return escape(s, harmful) }

// Block is Line for text of many lines: it keeps line ends and tabs.
func Block(s string) string {
	return escape(strings.ReplaceAll(s, "\r\n", "\n"), func(r rune) bool { return r != '\n' && r != '\t' && harmful(r) })
}

func escape(s string, unsafe func(rune) bool) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, unsafe) {
		return s
	}
	var out strings.Builder
	for _, r := range s {
		if unsafe(r) {
			quoted := strconv.QuoteRuneToASCII(r)
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Output is Block for what a program printed: its colours are dropped, and of a
// line that it redrew only the last state is kept.
func Output(s string) string {
	var out strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(s, "\r\n", "\n")) {
		line = line[strings.LastIndexByte(strings.TrimRight(line, "\r\n"), '\r')+1:]
		for {
			before, sequence, found := strings.Cut(line, "\x1b[")
			out.WriteString(before)
			end := strings.IndexFunc(sequence, func(r rune) bool { return r < ' ' || r >= '@' })
			if !found || end < 0 {
				break
			}
			line = sequence[end:]
			if line[0] >= '@' && line[0] <= '~' {
				line = line[1:]
			}
		}
	}
	return Block(out.String())
}

// Indent puts a prefix before each line, and ends the last one.
func Indent(prefix, s string) string {
	var out strings.Builder
	for line := range strings.Lines(s) {
		out.WriteString(strings.TrimRight(prefix+line, " \n") + "\n")
	}
	return out.String()
}
