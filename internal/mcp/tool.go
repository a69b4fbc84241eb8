package mcp

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"git-decapod/internal/text"
	"git-decapod/model"
)

// tool describes a tool. Its schema comes from In.
type tool[In, Out any] struct {
	name, description string
	readOnly          bool
	choices           map[string][]string // the values that some arguments are limited to
	run               func(context.Context, *call, In) (Out, error)
}

type offer interface {
	addTo(*sdk.Server, *server) error
}

func (t tool[In, Out]) addTo(protocol *sdk.Server, s *server) error {
	schema, err := t.schema()
	if err != nil {
		return err
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return err
	}
	hints := &sdk.ToolAnnotations{ReadOnlyHint: t.readOnly, DestructiveHint: new(false)}
	// The SDK's typed handlers would refuse bad arguments without a code or a fix.
	protocol.AddTool(&sdk.Tool{Name: t.name, Description: t.description, InputSchema: schema, Annotations: hints},
		func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			c := &call{server: s, voice: newVoice(ctx, req, s.process.Voice.Output())}
			defer c.voice.close()
			var out Out
			in, err := t.parse(resolved, req.Params.Arguments)
			if err == nil {
				c.agent, err = s.identify(req.ClientInfo())
			}
			if err == nil {
				out, err = t.run(ctx, c, in)
			}
			if err != nil {
				return result(refusal{s.Explain(ctx, err)}, c.voice)
			}
			return result(out, c.voice)
		})
	return nil
}

func (t tool[In, Out]) schema() (*jsonschema.Schema, error) {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		return nil, err
	}
	for name, property := range schema.Properties {
		// Lists and pointers come out as ["null", TYPE]; one plain type is what every client takes.
		if n := len(property.Types); n > 0 {
			property.Type, property.Types = property.Types[n-1], nil
		}
		for _, choice := range t.choices[name] {
			property.Enum = append(property.Enum, choice)
		}
	}
	return schema, nil
}

func (t tool[In, Out]) parse(schema *jsonschema.Resolved, arguments json.RawMessage) (in In, err error) {
	if len(arguments) == 0 || string(arguments) == "null" {
		arguments = json.RawMessage("{}")
	}
	var given map[string]any
	if err = json.Unmarshal(arguments, &given); err == nil {
		// Models send null, or nothing between quotes, for what they mean to leave out.
		maps.DeleteFunc(given, func(_ string, value any) bool { return value == nil || value == "" })
		err = schema.Validate(given)
	}
	if err == nil {
		arguments, _ = json.Marshal(given) // it has just been parsed
		err = json.Unmarshal(arguments, &in)
	}
	if err != nil {
		return in, model.ExitUsage.Errorf("bad_arguments", "%w", err).
			WithFix("call %s as its schema says; it takes: %s", t.name, strings.Join(slices.Sorted(maps.Keys(schema.Schema().Properties)), ", "))
	}
	return in, nil
}

type refusal struct {
	Error *model.Error `json:"error"`
}

func (r refusal) Exit() model.Exit { return r.Error.Exit }

// result gives what the command would print with --json, then any notes and warnings.
// It has no structured copy, which a client might show in place of those.
func result(out any, v *voice) (*sdk.CallToolResult, error) {
	var data strings.Builder
	if err := text.NewEncoder(&data).Encode(out); err != nil {
		return nil, err
	}
	answer := &sdk.CallToolResult{IsError: model.ExitOf(out) != 0, Content: []sdk.Content{&sdk.TextContent{Text: data.String()}}}
	if said := v.transcript(); said != "" {
		answer.Content = append(answer.Content, &sdk.TextContent{Text: said})
	}
	return answer, nil
}
