package rpc

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"unicode/utf8"

	"git-decapod/internal/text"
	"git-decapod/model"
)

// The limits on a line. The longest text that a record takes fits, even with every byte escaped.
const (
	MaxLine  = 4 << 20
	MaxBatch = 1000
)

type response struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  any             `json:"result,omitempty"`
	Error   *failure        `json:"error,omitempty"`
}

func (r response) line() ([]byte, error) {
	var line bytes.Buffer
	r.Version = "2.0"
	err := text.NewEncoder(&line).Encode(r)
	return line.Bytes(), err
}

type failure struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    struct {
		Code string     `json:"code"`
		Fix  string     `json:"fix"`
		Exit model.Exit `json:"exit"`
	} `json:"data"`
}

// Serve answers each line of in with at most one line on out, in order, until in ends.
// It passes warn the errors of notifications, which get no answer.
func (s Server) Serve(ctx context.Context, in io.Reader, out io.Writer, warn func(what string, err error)) error {
	reader := bufio.NewReader(text.Decoding(in))
	for {
		line, readErr := nextLine(ctx, reader)
		if readErr != nil && !errors.Is(readErr, io.EOF) {
			return readErr
		}
		if answer := s.answerLine(ctx, line, warn); answer != nil {
			if _, err := out.Write(answer); err != nil {
				return err
			}
		}
		if readErr != nil || ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

// nextLine keeps only enough of an over-long line to show that it is one. An interrupt ends the wait.
func nextLine(ctx context.Context, reader *bufio.Reader) ([]byte, error) {
	var line []byte
	done := make(chan error, 1)
	go func() {
		for {
			part, more, err := reader.ReadLine()
			if len(line) <= MaxLine {
				line = append(line, part...)
			}
			if !more {
				done <- err
				return
			}
		}
	}()
	select {
	case err := <-done:
		return line, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// answerLine returns the line of a response, or of a list of them, or nil.
func (s Server) answerLine(ctx context.Context, line []byte, warn func(string, error)) []byte {
	if len(line) > MaxLine {
		return s.failed(ctx, nil, model.ExitUsage.Errorf(codeTooLarge, "the line is longer than %d MiB", MaxLine>>20).WithFix("send less on each line"))
	}
	// Files that were joined have a byte order mark at each seam.
	if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte(text.BOM))); len(line) == 0 {
		return nil
	}
	if !utf8.Valid(line) {
		return s.failed(ctx, nil, errBadJSON(errNotUTF8))
	}
	if line[0] != '[' {
		return s.answer(ctx, line, warn)
	}
	var batch []json.RawMessage
	if err := json.Unmarshal(line, &batch); err != nil {
		return s.failed(ctx, nil, errBadJSON(err))
	}
	if len(batch) == 0 || len(batch) > MaxBatch {
		return s.failed(ctx, nil, model.ExitUsage.Errorf(codeBadRequest, "the batch has %d requests", len(batch)).WithFix("send 1 to %d in each", MaxBatch))
	}
	var answers [][]byte
	for _, request := range batch {
		if answer := s.answer(ctx, request, warn); answer != nil {
			answers = append(answers, bytes.TrimSpace(answer))
		}
	}
	if answers == nil {
		return nil
	}
	return fmt.Appendf(nil, "[%s]\n", bytes.Join(answers, []byte(",")))
}

func (s Server) answer(ctx context.Context, data []byte, warn func(string, error)) []byte {
	request, err := parseRequest(data)
	if err != nil {
		return s.failed(ctx, request.id, err)
	}
	var result any
	if err = ctx.Err(); err == nil {
		result, err = s.Call(ctx, request.method, request.params)
	}
	if request.id == nil {
		warn("a notification failed", err)
		return nil
	}
	if err == nil {
		data, err = response{ID: request.id, Result: result}.line()
	}
	if err != nil {
		return s.failed(ctx, request.id, err)
	}
	return data
}

type request struct {
	id, params json.RawMessage
	method     string
}

// parseRequest returns the id of a faulty request too, where it has a usable one.
func parseRequest(data []byte) (r request, err error) {
	members, err := asObject(data)
	if err != nil {
		return r, err
	}
	invalid := func(format string, args ...any) error {
		return model.ExitUsage.Errorf(codeBadRequest, format, args...).WithFix(`send one like {"jsonrpc":"2.0","id":1,"method":"todo.list","params":{}}`)
	}
	if members == nil {
		return r, invalid("a request must be a JSON object")
	}
	if id := members["id"]; id != nil && bytes.ContainsAny(id[:1], "{[tf") {
		return r, invalid(`"id" must be a string or a number`)
	}
	r.id, r.params = members["id"], members["params"]
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if !slices.Contains([]string{"jsonrpc", "id", "method", "params"}, name) {
			return r, invalid("a request has no member %.80q", name)
		}
	}
	var version string
	if json.Unmarshal(members["jsonrpc"], &version) != nil || version != "2.0" {
		return r, invalid(`"jsonrpc" must be "2.0"`)
	}
	if json.Unmarshal(members["method"], &r.method) != nil || r.method == "" {
		return r, invalid(`"method" must name an operation`)
	}
	return r, nil
}

// failed numbers an error as JSON-RPC does where it has a number for it, and otherwise by its exit code.
func (s Server) failed(ctx context.Context, id json.RawMessage, err error) []byte {
	known := s.Explain(ctx, err)
	f := &failure{Code: int(known.Exit), Message: known.Message}
	f.Data.Code, f.Data.Fix, f.Data.Exit = known.Code, known.Fix, known.Exit
	switch known.Code {
	case codeBadJSON:
		f.Code = -32700
	case codeBadRequest, codeTooLarge:
		f.Code = -32600
	case codeUnknown:
		f.Code = -32601
	case codeBadParams, codeEmpty, codeBadDir:
		f.Code = -32602
	}
	line, _ := response{ID: id, Error: f}.line() // the id has been parsed, and the rest is text and numbers
	return line
}
