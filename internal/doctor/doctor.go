// Package doctor finds what is wrong with a clone and its state, and repairs
// what it can without losing anything.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"git-decapod/internal/env"
	"git-decapod/model"
)

// maxRounds bounds the repairs within one check, where one may uncover another.
const maxRounds = 4

// Problem is one thing that is wrong, or was.
type Problem struct {
	Check   string `json:"check"`
	Code    string `json:"code"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
	Did     string `json:"did,omitempty"` // what the repair did

	repair Repair
}

// Repair mends a problem, and says in a few words how.
type Repair func(ctx context.Context) (did string, err error)

// Found describes a problem. It still needs its remedy: Manual or Mended.
func Found(code, format string, args ...any) Problem {
	return Problem{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Manual gives the step that only the user can take.
func (p Problem) Manual(format string, args ...any) Problem {
	p.Fix = fmt.Sprintf(format, args...)
	return p
}

// Mended gives the repair that --fix runs.
func (p Problem) Mended(repair Repair) Problem {
	p.Fix, p.repair = model.RepairCommand, repair
	return p
}

// From makes a problem of an error, unless that is nil.
func From(err error) []Problem {
	if err == nil {
		return nil
	}
	problem := Found("failed", "%v", err).Manual("mend what the message names, then run: %s", model.RepairCommand)
	if known, ok := errors.AsType[*model.Error](err); ok {
		problem.Code = known.Code
		// To be sent here from here would be a dead end.
		if known.Fix != "" && known.Fix != model.RepairCommand {
			problem.Fix = known.Fix
		}
	}
	return []Problem{problem}
}

// Check looks at one part of the clone. Looking changes nothing.
type Check struct {
	Name  string
	Needs []string // the checks that must have found nothing for this one to be possible
	Look  func(ctx context.Context, e *env.Env) []Problem
}

// Outcome is how a check went: "ok", "fixed", "problem" or "skipped".
type Outcome struct {
	Name   string `json:"name"`
	Status string `json:"status"`
}

// The statuses of a check.
const (
	statusOK      = "ok"
	statusFixed   = "fixed"
	statusProblem = "problem"
	statusSkipped = "skipped"
)

// Report is what the checks found.
type Report struct {
	Healthy  bool      `json:"healthy"`
	Checks   []Outcome `json:"checks"`
	Problems []Problem `json:"problems"` // those that remain
	Fixed    []Problem `json:"fixed"`
}

// Exit says that a problem remains.
func (r Report) Exit() model.Exit {
	if r.Healthy {
		return 0
	}
	return model.ExitRefused
}

// Run goes through the checks in order. A problem counts as fixed only once a new look no longer finds it.
func Run(ctx context.Context, clone *Clone, fix bool, checks ...Check) (Report, error) {
	r := Report{Problems: []Problem{}, Fixed: []Problem{}}
	for _, check := range checks {
		outcome := Outcome{Name: check.Name, Status: statusSkipped}
		if !slices.ContainsFunc(r.Checks, func(earlier Outcome) bool {
			return slices.Contains(check.Needs, earlier.Name) && earlier.Status != statusOK && earlier.Status != statusFixed
		}) {
			remaining, fixed, err := check.run(ctx, clone, fix)
			if err != nil {
				return r, err
			}
			r.Problems, r.Fixed = append(r.Problems, remaining...), append(r.Fixed, fixed...)
			if outcome.Status = statusOK; len(remaining) > 0 {
				outcome.Status = statusProblem
			} else if len(fixed) > 0 {
				outcome.Status = statusFixed
			}
		}
		r.Checks = append(r.Checks, outcome)
	}
	r.Healthy = len(r.Problems) == 0
	return r, ctx.Err()
}

func (c Check) run(ctx context.Context, clone *Clone, fix bool) (remaining, fixed []Problem, err error) {
	failed := map[string]error{}
	for round := 0; ctx.Err() == nil; round++ {
		remaining = c.Look(ctx, clone.Env)
		before := len(fixed)
		for i := range remaining {
			p := &remaining[i]
			p.Check = c.Name
			if !fix || p.repair == nil {
				continue
			}
			if failed[p.Message] == nil && (round == maxRounds || slices.ContainsFunc(fixed[:before], p.same)) {
				failed[p.Message] = errors.New("the problem is still there")
			}
			if failed[p.Message] == nil {
				p.Did, failed[p.Message] = p.repair(ctx)
			}
			if failed[p.Message] == nil {
				fixed = append(fixed, Problem{Check: p.Check, Code: p.Code, Message: p.Message, Did: p.Did})
			}
		}
		if len(fixed) == before {
			break
		}
		// What was read before the repairs, the configuration above all, no longer holds.
		if err := clone.open(ctx); err != nil {
			return nil, nil, err
		}
	}
	for i, p := range remaining {
		if err := failed[p.Message]; err != nil {
			fixed = slices.DeleteFunc(fixed, p.same)
			remaining[i].Message, remaining[i].Fix = p.Message+"; the repair failed: "+err.Error(), From(err)[0].Fix
		}
	}
	return remaining, fixed, ctx.Err()
}

func (p Problem) same(other Problem) bool { return p.Message == other.Message }
