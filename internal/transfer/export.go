// Package transfer brings tasks in from other trackers, and writes the state out.
package transfer

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"io"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/text"
	"git-decapod/model"
)

// Line is one line of an export. Each says what it is, so any selection of them can be imported.
type Line struct {
	Decapod int              `json:"decapod"` // the state's format
	Kind    model.RecordKind `json:"kind"`
	Path    string           `json:"path"`
	Record  json.RawMessage  `json:"record,omitempty"`
	// A file that is not a record has these instead. One past the size of a record has no Raw.
	Problem string    `json:"problem,omitempty"`
	Object  model.OID `json:"object,omitempty"`
	Raw     string    `json:"raw,omitempty"` // in base 64
}

// ExportInput says where the records go. With neither place, they are in the result.
type ExportInput struct {
	Out    string    `json:"out,omitempty"` // a file, which is replaced once all is written
	Stream io.Writer `json:"-"`
}

// Exported counts what was written.
type Exported struct {
	Path    string                   `json:"path,omitempty"`
	Count   int                      `json:"count"`
	Kinds   map[model.RecordKind]int `json:"kinds"`
	Records []Line                   `json:"records,omitzero"`
}

// Export writes every record of the state as JSON Lines, by path.
func Export(ctx context.Context, e *env.Env, in ExportInput) (done Exported, err error) {
	state, err := e.State(ctx)
	if err != nil {
		return done, err
	}
	done.Kinds = map[model.RecordKind]int{}
	write := func(w io.Writer) error {
		encoder := text.NewEncoder(w)
		return done.each(ctx, e, state, func(l Line) error { return encoder.Encode(l) })
	}
	switch {
	case in.Out != "" && in.Out != "-":
		done.Path, err = in.Out, e.ReplaceFile(in.Out, write)
	case in.Stream != nil:
		err = write(in.Stream)
	default:
		done.Records = []Line{}
		err = done.each(ctx, e, state, func(l Line) error { done.Records = append(done.Records, l); return nil })
	}
	return done, err
}

func (done *Exported) each(ctx context.Context, e *env.Env, state *gitstore.Snapshot, use func(Line) error) error {
	files, err := state.Records(ctx)
	if err != nil {
		return err
	}
	return state.ReadEach(ctx, files, lineOf, func(l Line) error {
		if l.Problem != "" {
			e.Warnf("%s is not exported as a record: %s", l.Path, l.Problem)
		}
		done.Count++
		done.Kinds[l.Kind]++
		return use(l)
	})
}

func lineOf(file gitstore.Stored, data []byte) Line {
	l := Line{Decapod: model.Format, Kind: model.KindOf(file.Path), Path: file.Path}
	record, err := model.ToJSON(data)
	if err == nil {
		l.Record = record
		return l
	}
	if l.Problem, l.Object = err.Error(), file.ID; len(data) <= model.MaxRecordSize {
		l.Raw = base64.StdEncoding.EncodeToString(data)
	}
	return l
}
