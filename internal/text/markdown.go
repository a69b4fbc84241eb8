package text

import "strings"

// longestCode also bounds the delimiter, which GitHub reads up to 80 backticks.
const longestCode = 1000

// Code shows s in GitHub's Markdown as a code span. No backslash keeps GitHub
// from linking an @name, a #number or an address, and a code span does.
func Code(s string) string { return WholeCode(Shorten(Line(s), longestCode)) }

// WholeCode is Code for one printable line that may not be cut.
func WholeCode(s string) string {
	if strings.TrimSpace(s) == "" {
		return ""
	}
	runs := map[int]bool{}
	for run := range strings.FieldsFuncSeq(s, func(r rune) bool { return r != '`' }) {
		runs[len(run)] = true
	}
	delimiter := "`"
	for runs[len(delimiter)] {
		delimiter += "`"
	}
	if len(runs) > 0 {
		s = " " + s + " "
	}
	return delimiter + s + delimiter
}

// MarkdownRow makes a row of a table from cells of Markdown.
func MarkdownRow(cells ...string) string {
	var row strings.Builder
	for _, cell := range cells {
		row.WriteString("| ")
		for {
			before, after, found := strings.Cut(cell, "|")
			if row.WriteString(before); !found {
				break
			}
			// Some parsers pair backslashes off, and would find the bar bare after an even number.
			if (len(before)-len(strings.TrimRight(before, `\`)))%2 == 1 {
				row.WriteString(`\`)
			}
			row.WriteString(`\|`)
			cell = after
		}
		row.WriteString(" ")
	}
	return row.String() + "|"
}
