// Package rpc is the front for programs: it calls operations by name with JSON
// for input, describes them by schemas, and serves them as JSON-RPC 2.0.
package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"

	"git-decapod/model"
)

// Operation is one thing that can be called.
type Operation struct {
	Name, Summary string
	// NewInput returns a pointer to an input that holds the defaults.
	NewInput func() any
	Output   reflect.Type
	// Required names the fields that must be given, beside those that the input's type never omits.
	Required []string
	// MayBeEmpty names the string fields for which "" is a value like any other.
	MayBeEmpty []string
	// Run is given what NewInput made, and a directory, which is "" for the process's own.
	Run func(ctx context.Context, dir string, in any) (any, error)
}

// Withheld explains a command that has no operation.
type Withheld struct{ Why, Fix string }

// Server answers calls to its operations, one at a time.
type Server struct {
	Operations []Operation
	Withheld   map[string]Withheld // by the name that the operation would have
	// Explain gives any error its class, code and remedy.
	Explain func(context.Context, error) *model.Error
}

// The codes of the errors in a call itself, as opposed to those of its operation.
const (
	codeBadJSON    = "bad_json"
	codeTooLarge   = "line_too_long"
	codeBadRequest = "bad_request"
	codeUnknown    = "unknown_operation"
	codeBadParams  = "bad_params"
	codeEmpty      = "empty_argument"
	codeBadDir     = "bad_dir"
)

// Call runs one operation. Its params are a JSON object, or empty.
func (s Server) Call(ctx context.Context, name string, params []byte) (any, error) {
	op, err := s.find(name)
	if err != nil {
		return nil, err
	}
	in, dir, err := op.decode(params)
	if err != nil {
		return nil, err
	}
	return op.Run(ctx, dir, in)
}

func (s Server) find(name string) (Operation, error) {
	if i := slices.IndexFunc(s.Operations, func(op Operation) bool { return op.Name == name }); i >= 0 {
		return s.Operations[i], nil
	}
	dotted := strings.Join(strings.Fields(name), ".")
	if withheld, ok := s.Withheld[dotted]; ok {
		return Operation{}, model.ExitUsage.Errorf(codeUnknown, "%s is not an operation: %s", dotted, withheld.Why).WithFix("%s", withheld.Fix)
	}
	unknown := model.ExitUsage.Errorf(codeUnknown, "%.80q is not an operation", name)
	names := make([]string, len(s.Operations))
	for i, op := range s.Operations {
		names[i] = op.Name
	}
	if near, ok := model.Nearest(dotted, names); ok {
		return Operation{}, unknown.WithFix("did you mean: %s", near)
	}
	return Operation{}, unknown.WithFix("git decapod rpc --list")
}

// asObject parses JSON that ought to be an object. Anything else that is well formed gives nil.
func asObject(data []byte) (map[string]json.RawMessage, error) {
	var fields map[string]json.RawMessage
	if syntax, bad := errors.AsType[*json.SyntaxError](json.Unmarshal(data, &fields)); bad {
		return nil, errBadJSON(syntax)
	}
	return fields, nil
}

func errBadJSON(cause error) error {
	return model.ExitUsage.Errorf(codeBadJSON, "this is not JSON: %w", cause).WithFix("send one JSON value in UTF-8, on one line")
}
