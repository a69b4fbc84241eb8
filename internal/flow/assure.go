package flow

import (
	"context"
	"slices"
	"strings"

	"git-decapod/constitution"
	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/knowledge"
	"git-decapod/internal/tasks"
	"git-decapod/model"
)

// maxAdvice bounds the nodes in an advisory. The brief has room for more.
const maxAdvice = 10

// AssureInput says what an actor is about to do.
type AssureInput struct {
	tasks.Ref          // the task to finish or land
	Op        string   `json:"op"`              // one of constitution.Ops
	Paths     []string `json:"paths,omitempty"` // absolute, or relative to where it runs
}

// Assurance is the answer before an operation.
type Assurance struct {
	Advisory    Advisory          `json:"advisory"`
	Interlock   *model.Interlock  `json:"interlock"`
	Loop        *model.Loop       `json:"loop"`
	Attestation model.Attestation `json:"attestation"`
}

// Advisory is what applies to the paths, or to the whole project when there are none.
type Advisory struct {
	Decisions []knowledge.Node `json:"decisions"` // with commitments and preferences
	More      int              `json:"more_decisions,omitempty"`
	Rules     []AdvisedRule    `json:"rules"`
	Gates     []tasks.Step     `json:"gates"`
}

// AdvisedRule is a rule, without how it is checked.
type AdvisedRule struct {
	ID      string `json:"id"`
	Message string `json:"message"`
	Core    bool   `json:"core"`
}

// Exit is the exit code of the command that the assurance answers.
func (a Assurance) Exit() model.Exit {
	if a.Interlock != nil {
		return model.ExitRefused
	}
	return 0
}

// Assure says what applies to an operation and what stands in its way, and attests that it was asked. It runs no gate.
func Assure(ctx context.Context, e *env.Env, in AssureInput) (Assurance, error) {
	return assure(ctx, e, in, true)
}

func assure(ctx context.Context, e *env.Env, in AssureInput, advise bool) (out Assurance, err error) {
	if in.Op, err = constitution.ParseOp(in.Op); err != nil {
		return out, err
	}
	targets, err := findTargets(e, in.Paths)
	if err != nil {
		return out, err
	}
	state, err := e.State(ctx)
	if err != nil {
		return out, err
	}
	a, err := attestation(e, in.Op)
	if err != nil {
		return out, err
	}
	for _, t := range targets {
		if t.inCheckout != "" {
			a.Paths = append(a.Paths, t.inCheckout)
		}
		if t.workspace != nil && t.workspace.Agent.Is(a.By) {
			a.Task = t.workspace.Task
		}
	}
	if in.ID != "" {
		if a.Task, err = e.NamedTask(ctx, state, in.ID); err != nil {
			return out, err
		}
	}
	paths := slices.Clone(a.Paths)
	if out.Interlock, err = placeInterlock(ctx, e, state, a, targets); err == nil && out.Interlock == nil {
		out.Interlock, paths, err = changeInterlock(ctx, e, state, &a)
	}
	if err != nil {
		return out, err
	}
	out.Advisory = Advisory{Decisions: []knowledge.Node{}, Rules: []AdvisedRule{}, Gates: []tasks.Step{}}
	if advise && (len(paths) > 0 || len(in.Paths) == 0) {
		if err := out.Advisory.fill(ctx, e, state, in.Op, paths); err != nil {
			return out, err
		}
	}
	out.Attestation, out.Loop = attest(e, a, out.Interlock)
	return out, nil
}

func (a *Advisory) fill(ctx context.Context, e *env.Env, state *gitstore.Snapshot, op string, paths []string) error {
	rules, err := e.InForce(ctx)
	if err != nil {
		return err
	}
	applies := func(bounds, except model.Globs) bool {
		return len(paths) == 0 || slices.ContainsFunc(paths, func(path string) bool {
			return (len(bounds) == 0 || bounds.Reaches(path)) && !except.Match(strings.TrimSuffix(path, "/"))
		})
	}
	for _, rule := range rules.All() {
		if applies(rule.Paths, rule.Except) {
			a.Rules = append(a.Rules, AdvisedRule{ID: rule.ID, Message: rule.Message, Core: rule.Core})
		}
	}
	for _, gate := range rules.Gates {
		// What is handed on has to pass every gate, whatever it touches.
		reads := model.OpNeedsVerdict(op) || applies(gate.Inputs, nil) || len(gate.Tests) > 0 && applies(gate.Tests, nil)
		if gate.Required && reads && (op != model.OpCommit || gate.Stage == model.StageCommit) {
			a.Gates = append(a.Gates, tasks.Step{Name: gate.Name, Command: gate.CommandLine()})
		}
	}
	if some, err := state.HasNodes(ctx); !some {
		return err
	}
	a.Decisions, a.More, err = knowledge.Guidance(ctx, e, state, gitstore.Scoped(asPatterns(paths)), gitstore.Room{Nodes: maxAdvice})
	return err
}

// asPatterns spells directories as the index expects them.
func asPatterns(paths []string) (patterns model.Globs) {
	for _, path := range paths {
		if strings.HasSuffix(path, "/") {
			path = strings.TrimPrefix(path, "./") + "**"
		}
		patterns = append(patterns, path)
	}
	return patterns
}
