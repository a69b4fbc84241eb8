package proofs

import (
	"slices"

	"git-decapod/internal/judge"
	"git-decapod/model"
)

// Report is a verdict, with what a person needs in order to act on it.
type Report struct {
	model.Verdict
	model.Signals
	Base      string    `json:"base,omitempty"`
	Untracked []string  `json:"untracked,omitempty"` // files that the snapshot took in
	Failures  []Failure `json:"failures,omitempty"`  // of the gates that ran just now
	// Titles are those of the tasks in Work. Only verify gives them.
	Titles map[model.ID]model.Text `json:"titles,omitempty"`

	misconfigured bool     // a required gate's inputs match no file
	only          []string // the gates that were asked for, if not all
}

// NewReport gives the verdict on a case.
func NewReport(c *judge.Case, failures []Failure) Report {
	misconfigured := slices.ContainsFunc(c.Facts.Gates, func(gate model.GateFacts) bool {
		return gate.Gate.Required && model.HasCode(gate.Unknown, judge.CodeNoInputs)
	})
	return Report{Verdict: c.Verdict(), Base: c.Facts.Base, Failures: failures, misconfigured: misconfigured}
}

// Only returns the gates that were asked for, if not all. Then they alone decide the
// exit code, so that each of several machines can run its share and succeed.
func (r Report) Only() []string { return r.only }

// Passed reports whether all the named gates pass.
func (r Report) Passed(names []string) bool {
	return !slices.ContainsFunc(r.Gates, func(g model.GateVerdict) bool { return slices.Contains(names, g.Name) && g.Status != model.GatePassed })
}

// Exit is the exit code of the command that the report answers.
func (r Report) Exit() model.Exit {
	if len(r.only) == 0 && r.Allowed || len(r.only) > 0 && r.Passed(r.only) {
		return 0
	}
	if r.misconfigured {
		return model.ExitUsage
	}
	if slices.ContainsFunc(r.Failures, func(f Failure) bool { return f.Cause == model.CauseMissingProgram && f.Required }) {
		return model.ExitMissingProgram
	}
	return model.ExitRefused
}
