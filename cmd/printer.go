package cmd

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"time"

	"git-decapod/internal/parallel"
	"git-decapod/internal/text"
)

// printer writes results. All that goes through Line, Block or a table is
// escaped, so nobody's words can act on the terminal.
type printer struct {
	*bufio.Writer
	text.Terminal
	clock func() time.Time
}

func newPrinter(w io.Writer, clock func() time.Time) *printer {
	return &printer{Writer: bufio.NewWriterSize(w, 32<<10), Terminal: text.TerminalOf(w), clock: clock}
}

// Line prints one line. An argument that is a text.Span is shown in its style.
func (p *printer) Line(format string, args ...any) {
	fmt.Fprintln(p, p.Sprintf(format, args...))
}

// Block prints text of many lines, indented.
func (p *printer) Block(indent, s string) { fmt.Fprint(p, text.Indent(indent, text.Block(s))) }

// Heading starts a section.
func (p *printer) Heading(format string, args ...any) {
	fmt.Fprintln(p)
	p.Line("%s", text.Strong.Of(fmt.Sprintf(format, args...)))
}

// Paragraph prints a line after a blank one.
func (p *printer) Paragraph(format string, args ...any) {
	fmt.Fprintln(p)
	p.Line(format, args...)
}

// Fix says how to mend what was just named.
func (p *printer) Fix(indent, fix string) { p.Line("%s%s %s", indent, text.Accent.Of("fix:"), fix) }

// Diff is Block for lines that start with '-', '+' or a space.
func (p *printer) Diff(indent, diff string) { fmt.Fprint(p, text.Indent(indent, p.PaintDiff(diff))) }

// Next says what to run next, if anything.
func (p *printer) Next(command string) {
	if command != "" {
		p.Paragraph("%s %s", text.Strong.Of("Next:"), text.Accent.Of(command))
	}
}

// Table prints the rows that fill adds, each cut to one line.
func (p *printer) Table(indent string, fill func(t *text.Table)) {
	table := text.Table{Indent: indent, Terminal: p.Terminal}
	fill(&table)
	table.Write(p)
}

// Details is Table for rows that must be read in full, such as commands and reasons.
func (p *printer) Details(indent string, fill func(t *text.Table)) {
	p.Table(indent, func(t *text.Table) { t.Whole = true; fill(t) })
}

// When shows a time relative to now.
func (p *printer) When(t time.Time) string { return text.Relative(t, p.clock()) }

// JSON prints one value, indented only for a person at a terminal.
func (p *printer) JSON(value any) error {
	list := reflect.ValueOf(value)
	if _, own := value.(json.Marshaler); own || list.Kind() != reflect.Slice || list.Len() <= parallel.Batch || p.Width > 0 {
		data, err := p.encode(value)
		_, _ = p.Write(data)
		return err
	}
	// A long list is encoded in parts, which spares the time and the memory of holding it whole.
	before := byte('[')
	defer fmt.Fprintln(p, "]")
	return parallel.Batches(list.Len(), func(first, end int) ([]byte, error) { return p.encode(list.Slice(first, end).Interface()) },
		func(part []byte) error {
			part[0], before = before, ','
			_, _ = p.Write(part[:len(part)-len("]\n")])
			return nil
		})
}

func (p *printer) encode(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := text.NewEncoder(&out)
	if p.Width > 0 {
		encoder.SetIndent("", "  ")
	}
	err := encoder.Encode(value)
	return out.Bytes(), err
}
