package hooks

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"git-decapod/internal/env"
	"git-decapod/internal/flow"
	"git-decapod/internal/text"
	"git-decapod/model"
)

const (
	maxClaudeInput = 64 << 20
	// maxContext is below the 10,000 UTF-16 units past which Claude Code shows only a preview.
	maxContext = 9900
)

type claudeInput struct {
	Session  env.ClientSession `json:"session_id"`
	Dir      string            `json:"cwd"`
	Event    string            `json:"hook_event_name"`
	Source   string            `json:"source"`
	Tool     string            `json:"tool_name"`
	Input    json.RawMessage   `json:"tool_input"` // each tool has a shape of its own
	Response json.RawMessage   `json:"tool_response"`
	Stopping bool              `json:"stop_hook_active"`
}

type toolInput struct {
	Command  string `json:"command"`
	File     string `json:"file_path"`
	Notebook string `json:"notebook_path"`
}

// ClaudeAnswer is what Claude Code reads from a hook.
type ClaudeAnswer struct {
	Decision string       `json:"decision,omitempty"`
	Reason   string       `json:"reason,omitempty"`
	Specific claudeOutput `json:"hookSpecificOutput,omitzero"`
}

type claudeOutput struct {
	Event    string `json:"hookEventName"`
	Context  string `json:"additionalContext,omitempty"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
}

// claudeCall is one run of the hook.
type claudeCall struct {
	claudeInput
	process env.Process
}

// Claude answers one hook of Claude Code. With no objection there is no answer, since "allow" would skip the user's own prompt.
func Claude(ctx context.Context, p env.Process, input io.Reader) (answer *ClaudeAnswer, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			answer, err = nil, fmt.Errorf("internal error: %v", fault)
		}
	}()
	c := claudeCall{process: p}
	data, err := io.ReadAll(io.LimitReader(text.Decoding(input), maxClaudeInput))
	if err = cmp.Or(err, json.Unmarshal(data, &c.claudeInput)); err != nil {
		return nil, fmt.Errorf("its input is not a JSON object from Claude Code, of at most %d MiB: %w", maxClaudeInput>>20, err)
	}
	if !filepath.IsAbs(c.Dir) {
		return nil, errors.New("its input has no absolute cwd")
	}
	var said string
	switch c.Event {
	case "SessionStart":
		said, err = c.in(ctx, c.Dir, func(e *env.Env) (string, error) { return flow.Greet(ctx, e, c.caller(), c.Source == "clear") })
		answer = &ClaudeAnswer{Specific: claudeOutput{Event: c.Event, Context: fit(said)}}
	case "PreToolUse":
		said, err = c.before(ctx)
		answer = &ClaudeAnswer{Specific: claudeOutput{Event: c.Event, Decision: "deny", Reason: fit(said)}}
	case "PostToolUse":
		err = c.after(ctx)
	case "Stop":
		if !c.Stopping {
			said, err = c.in(ctx, c.Dir, func(e *env.Env) (string, error) { return flow.Unproven(ctx, e, c.caller()) })
		}
		answer = &ClaudeAnswer{Decision: "block", Reason: fit(said)}
	}
	if said == "" {
		return nil, err
	}
	return answer, err
}

func (c claudeCall) caller() flow.Caller { return flow.Caller{Name: "claude", Session: c.Session} }

// in runs work in the repository that holds dir, if there is one and it uses git decapod.
func (c claudeCall) in(ctx context.Context, dir string, work func(*env.Env) (string, error)) (string, error) {
	c.process.Dir = dir
	e, err := env.Open(ctx, c.process)
	if model.HasCode(err, "no_repository") {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer e.Close()
	if used, err := inUse(ctx, e); !used {
		return "", err
	}
	return work(e)
}

// intent reads a tool call without looking at the repository.
func (c claudeCall) intent() (found intent, err error) {
	if !slices.Contains([]string{"Bash", "Edit", "MultiEdit", "Write", "NotebookEdit"}, c.Tool) {
		return intent{starts: strings.HasPrefix(c.Tool, "mcp__decapod__") && strings.Contains(c.Tool, "start")}, nil
	}
	var tool toolInput
	if err := json.Unmarshal(c.Input, &tool); err != nil {
		return found, fmt.Errorf("cannot read tool_input: %w", err)
	}
	if c.Tool == "Bash" {
		return readShell(tool.Command, c.Dir), nil
	}
	path := cmp.Or(tool.File, tool.Notebook)
	if settings, _ := filepath.Match("settings*.json", filepath.Base(path)); settings && filepath.Base(filepath.Dir(path)) == ".claude" &&
		bytes.Contains(c.Input, []byte("disableAllHooks")) {
		found.refusals = []refusal{hooksOff("disableAllHooks").at(c.Dir)}
	}
	found.edits = []flow.Edit{{Path: path}}
	return found, nil
}

// before returns the reason to deny a tool call, or "".
func (c claudeCall) before(ctx context.Context) (string, error) {
	found, trouble := c.intent()
	for _, r := range found.refusals {
		reason, err := c.in(ctx, r.dir, func(*env.Env) (string, error) { return denial(model.Signals{Interlock: &r.Interlock}), nil })
		if trouble = cmp.Or(trouble, err); reason != "" {
			return reason, nil
		}
	}
	if len(found.edits) == 0 {
		return "", trouble
	}
	return c.in(ctx, c.Dir, func(e *env.Env) (string, error) {
		for _, edit := range found.edits {
			signals, err := flow.GuardEdit(ctx, e, c.caller(), edit)
			if trouble = cmp.Or(trouble, err); signals.Interlock != nil {
				return denial(signals), nil
			}
		}
		return "", trouble
	})
}

func denial(s model.Signals) string {
	reason := fmt.Sprintf("git decapod refuses this (%s): %s\nfix: %s", s.Interlock.Code, text.Line(s.Interlock.Message), text.Line(s.Interlock.Fix))
	if s.Loop != nil {
		reason += "\n" + text.Line("You may be in a loop: "+s.Loop.Summary()+" ("+strings.Join(s.Loop.WaysOut, "; or ")+")")
	}
	return reason
}

// after binds the session to the workspace that a tool call has started.
func (c claudeCall) after(ctx context.Context) error {
	found, err := c.intent()
	if found.starts {
		_, err = c.in(ctx, c.Dir, func(e *env.Env) (string, error) {
			return "", flow.BindStarted(e, c.caller(), plain(string(c.Response)))
		})
	}
	return err
}

// plain returns the strings in JSON, a line each. Tools wrap their output, which may itself be JSON.
func plain(output string) string {
	var value any
	if json.Unmarshal([]byte(output), &value) != nil {
		return output + "\n"
	}
	var lines strings.Builder
	for queue := []any{value}; len(queue) > 0; queue = queue[1:] {
		switch v := queue[0].(type) {
		case string:
			lines.WriteString(plain(v))
		case []any:
			queue = append(queue, v...)
		case map[string]any:
			for _, field := range v {
				queue = append(queue, field)
			}
		}
	}
	return lines.String()
}

func fit(s string) string {
	units := 0
	for i, r := range s {
		if units += utf16.RuneLen(r); units > maxContext {
			return s[:i] + "\n(cut short)"
		}
	}
	return s
}
