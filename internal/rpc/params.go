package rpc

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"git-decapod/model"
)

// dirField is the parameter that every operation has, and that is no part of its input.
const dirField = "dir"

// errNotUTF8 is needed because the decoder would quietly put other characters in place of such bytes.
var errNotUTF8 = errors.New("it is not UTF-8")

func (op Operation) decode(params []byte) (in any, dir string, err error) {
	if params = bytes.TrimSpace(params); len(params) == 0 || string(params) == "null" {
		params = []byte("{}")
	}
	if !utf8.Valid(params) {
		return nil, "", errBadJSON(errNotUTF8)
	}
	given, err := asObject(params)
	if err != nil {
		return nil, "", err
	}
	if given == nil {
		return nil, "", op.errParams("the parameters of %s must be a JSON object", op.Name)
	}
	schema, err := op.inputSchema()
	if err != nil {
		return nil, "", err
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if err := op.checkField(schema, name, given[name]); err != nil {
			return nil, "", err
		}
	}
	for _, name := range schema.Required {
		if given[name] == nil {
			return nil, "", op.errParams("%s needs %q", op.Name, name)
		}
	}
	in = op.NewInput()
	var place struct {
		Dir string `json:"dir"`
	}
	err = errors.Join(json.Unmarshal(params, in), json.Unmarshal(params, &place))
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		name, _, _ := strings.Cut(wrong.Field, ".")
		return nil, "", op.errParams("%q cannot hold this %.40s", name, wrong.Value)
	}
	if err != nil {
		return nil, "", op.errParams("%w", err)
	}
	dir, err = directory(place.Dir)
	return in, dir, err
}

// checkField keeps a caller's unset variable from turning "this one" into "any" or "the current one".
func (op Operation) checkField(schema *jsonschema.Schema, name string, raw json.RawMessage) error {
	field := schema.Properties[name]
	if field == nil {
		return op.errParams("%s has no parameter %.80q; it has %s", op.Name, name, strings.Join(slices.Sorted(maps.Keys(schema.Properties)), ", "))
	}
	blank := func(value json.RawMessage) bool {
		var text string
		return json.Unmarshal(value, &text) == nil && strings.TrimSpace(text) == ""
	}
	var items []json.RawMessage
	switch {
	case string(raw) == "null":
		if slices.Contains(field.Types, "null") {
			return nil
		}
	case json.Unmarshal(raw, &items) == nil:
		if !slices.ContainsFunc(items, blank) {
			return nil
		}
	case !blank(raw) || slices.Contains(op.MayBeEmpty, name):
		return nil
	}
	return model.ExitUsage.Errorf(codeEmpty, "%q has an empty value", name).WithFix("give it a value, or leave it out")
}

func (op Operation) errParams(format string, args ...any) error {
	return model.ExitUsage.Errorf(codeBadParams, format, args...).WithFix("git decapod rpc --list %s", op.Name)
}

func directory(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		return "", model.ExitUsage.Errorf(codeBadDir, "%.200q is not a directory", name).WithFix("name one in a clone or a workspace, or leave %q out", dirField)
	}
	return filepath.Abs(name)
}
