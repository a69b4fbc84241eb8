package judge

import (
	"context"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/model"
)

// CodeNoInputs is the code of the error of a gate whose inputs match no file.
const CodeNoInputs = "no_inputs"

// Trial is a run of a gate that the verdict wants to know about.
type Trial struct {
	Facts *model.GateFacts // within the case's facts
	Bench
	Work *model.WorkFacts // the task that asks for it; nil for one of the policy's gates
	// Excused is the approval that makes the run needless, if there is one.
	Excused model.Key
}

// Bench is a tree that gates are tried on, with the setup that makes it ready.
type Bench struct {
	Tree     model.OID
	Head     model.OID // the commit with that tree, or the one that it would follow
	Variant  model.Variant
	Setup    model.Setup
	SetupKey string                // a scratch checkout is set up again when this changes
	Limits   model.ContainerLimits // for gates that name an image

	keyOfSetup string
	images     map[model.Image]model.ImageID
}

// On returns a bench like b for another tree.
func (b Bench) On(ctx context.Context, e *env.Env, tree model.OID, variant model.Variant) (Bench, error) {
	if b.images == nil {
		b.images = map[model.Image]model.ImageID{}
	}
	inputs, err := e.Store.Inputs(ctx, tree, b.Setup.Inputs)
	b.Tree, b.Variant, b.keyOfSetup = tree, variant, model.SetupKey(b.Setup, inputs)
	if b.SetupKey = b.keyOfSetup; len(inputs) == 0 {
		// Nothing says what the setup reads, so what it made from another tree may be stale.
		b.SetupKey = model.Digest(b.keyOfSetup, string(tree))
	}
	return b, err
}

// With returns a bench for b's tree with some files put in place. The zero File removes one.
func (b Bench) With(ctx context.Context, e *env.Env, files map[string]model.File, variant model.Variant) (Bench, error) {
	tree, err := e.Store.EditTree(ctx, b.Tree, files)
	if err != nil {
		return b, err
	}
	return b.On(ctx, e, tree, variant)
}

// Try works out a gate's key on the bench. Its tests count as inputs, listed or not.
func (b Bench) Try(ctx context.Context, e *env.Env, gate model.Gate) (Trial, error) {
	trial := Trial{Bench: b, Facts: &model.GateFacts{Gate: gate}}
	inputs := []model.Input{{ID: b.Tree}}
	if len(gate.Inputs) > 0 {
		var err error
		if inputs, err = e.Store.Inputs(ctx, b.Tree, gate.Inputs); err != nil {
			return trial, err
		}
		if len(inputs) == 0 {
			trial.Facts.Unknown = model.ExitUsage.Errorf(CodeNoInputs, "its inputs match no file").
				WithFix("correct the inputs of gate %s in %s, in a change that touches nothing else", gate.Name, model.ProofsFile)
			return trial, nil
		}
		tests, err := e.Store.Inputs(ctx, b.Tree, gate.Tests)
		if err != nil {
			return trial, err
		}
		inputs = append(inputs, tests...)
	}
	trial.Facts.Key = model.GateKey(gate, b.keyOfSetup, inputs)
	if facts := trial.Facts; gate.Image != "" {
		facts.Image = model.NewImageKey(facts.Key, gate.Image, b.imageID(ctx, e, gate.Image))
		facts.Key, facts.ImageAbsent = facts.Image.Key(), facts.Image.ID == ""
	}
	return trial, nil
}

// SetupKey identifies a setup and its inputs in a tree.
func SetupKey(ctx context.Context, e *env.Env, setup model.Setup, tree model.OID) (string, error) {
	bench, err := Bench{Setup: setup}.On(ctx, e, tree, "")
	return bench.keyOfSetup, err
}

// Read looks up the trial's recorded runs. One that is unreadable makes the gate unknown.
func (t Trial) Read(ctx context.Context, state *gitstore.Snapshot) error {
	gate := t.Facts
	if gate.Key == "" || gate.Rerun {
		return nil
	}
	gate.Runs, gate.Unknown = state.Runs(ctx, gate.Key)
	if model.HasCode(gate.Unknown, gitstore.CodeBadRecord) {
		return nil
	}
	return gate.Unknown
}

// Missing reports whether running a trial could bring the verdict closer.
func (c *Case) Missing(t Trial) bool {
	status := c.Facts.Status(t.Facts)
	if t.Variant == model.WithoutChange {
		// Either answer stands: running it again would only fish for the other.
		return status == model.GateUnproven
	}
	return status != model.GatePassed
}

// Needless reports whether a maintainer has made a trial's result beside the point.
func (c *Case) Needless(t Trial) bool {
	return t.Excused != "" && c.Facts.Approved(t.Excused) || c.Facts.Waiver(t.Work).ID != ""
}
