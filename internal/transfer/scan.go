package transfer

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"git-decapod/model"
)

// Limits on a file that is imported.
const (
	maxFileSize  = 512 << 20
	maxEntrySize = 16 << 20 // one line, or one element of an array
	maxRecords   = 500_000  // tasks, comments and memories: about half of what another clone will fetch at once
)

// place is where in the file something starts.
type place struct {
	line  int
	entry int // counted from 1, in an array; gh prints a whole one on a line
}

func (p place) String() string {
	if p.entry > 0 {
		return fmt.Sprintf("line %d, entry %d", p.line, p.entry)
	}
	return fmt.Sprintf("line %d", p.line)
}

// refuse names the place of a problem, which keeps its own code if it has one.
func (p place) refuse(problem error) error {
	known, ok := errors.AsType[*model.Error](problem)
	if !ok {
		known = &model.Error{Exit: model.ExitUsage, Code: "bad_line"}
	}
	refusal := known.Exit.Errorf(known.Code, "nothing was imported: %s: %w", p, problem)
	switch known.Code {
	case model.CodeSecret:
		return refusal.WithFix("take it out of %s and import again; if others may have seen it, revoke it", p)
	case "bad_line":
		return refusal.WithFix("mend or remove %s, and import again", p)
	}
	return refusal.WithFix("%s: %s", p, known.Fix)
}

// meter counts the lines that a decoder has consumed, and stops it at the limits.
type meter struct {
	in      io.Reader
	pending []byte // read, and not yet counted
	counted int64
	line    int
}

func (m *meter) Read(p []byte) (int, error) {
	if len(m.pending) > maxEntrySize || m.counted > maxFileSize {
		return 0, model.ExitUsage.Errorf("too_large", "a line or entry may take %d MiB, and a file %d MiB", maxEntrySize>>20, maxFileSize>>20).
			WithFix("shorten it, or import the file in parts")
	}
	n, err := m.in.Read(p[:min(len(p), maxEntrySize+1-len(m.pending))])
	m.pending = append(m.pending, p[:n]...)
	if err != nil && !errors.Is(err, io.EOF) {
		err = model.ExitUsage.Errorf("bad_file", "%w", err).WithFix("name a text file")
	}
	return n, err
}

// next returns the line of what follows an offset.
func (m *meter) next(offset int64) int {
	taken := m.pending[:offset-m.counted]
	m.line += bytes.Count(taken, []byte("\n"))
	m.pending, m.counted = m.pending[len(taken):], offset
	return m.lineAt(len(m.pending) - len(bytes.TrimLeft(m.pending, ", \t\r\n")))
}

// lineAt returns the line of one of the pending bytes.
func (m *meter) lineAt(i int) int {
	return m.line + bytes.Count(m.pending[:min(max(i, 0), len(m.pending))], []byte("\n"))
}

// explain words a decoder's error for what starts at the counted offset.
func (m *meter) explain(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the file ends before this is complete")
	}
	if known, ok := errors.AsType[*model.Error](err); ok {
		return known
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if line := m.lineAt(int(syntax.ByteOffset - m.counted)); line > m.next(m.counted) {
			return fmt.Errorf("what starts here is not JSON: %w, on line %d", syntax.Err, line)
		}
		err = syntax.Err
	}
	return fmt.Errorf("it is not JSON: %w", err)
}

// newDecoder takes what other trackers may write: a repeated name, or half a surrogate pair.
func newDecoder(in io.Reader) *jsontext.Decoder {
	return jsontext.NewDecoder(in, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// scan visits each object of a file: on lines of their own or spread over many, alone or in arrays.
// It reports whether the file held anything at all.
func scan(in io.Reader, visit func(place, []byte) error) (filled bool, err error) {
	m := &meter{in: in, line: 1}
	decoder := newDecoder(m)
	for entries := 0; ; filled = true {
		kind, inArray := decoder.PeekKind(), decoder.StackDepth() > 0
		at := place{line: m.next(decoder.InputOffset())}
		if kind == jsontext.KindInvalid || kind == jsontext.KindEndArray || kind == jsontext.KindBeginArray && !inArray {
			if _, err := decoder.ReadToken(); errors.Is(err, io.EOF) {
				return filled, nil
			} else if err != nil {
				return filled, at.refuse(m.explain(err))
			}
			continue
		}
		if inArray {
			entries++
			at.entry = entries
		}
		raw, err := decoder.ReadValue()
		switch {
		case err != nil:
			err = m.explain(err)
		case kind != jsontext.KindBeginObject:
			err = errors.New("it is not a JSON object")
		case !utf8.Valid(raw):
			err = model.ExitUsage.Errorf("bad_text", "it is not UTF-8 text").WithFix("save the file as UTF-8")
		default:
			err = visit(at, raw)
		}
		if err != nil {
			return filled, at.refuse(err)
		}
	}
}
