package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oklog/ulid/v2"
)

// HealthStatus is a gate's standing on the base.
type HealthStatus string

// Only HealthVerified vouches for the base.
const (
	HealthVerified     HealthStatus = "verified"
	HealthStale        HealthStatus = "stale"        // it passed on other inputs, or too long ago
	HealthContradicted HealthStatus = "contradicted" // a failing run on these inputs stands
	HealthUnproven     HealthStatus = "unproven"
)

// clockSlack is how far ahead another machine's clock may be. A run that is
// dated later than that says nothing of its age, or it would never grow old.
const clockSlack = time.Hour

// GateHealth is one gate's standing, and how to mend it.
type GateHealth struct {
	Name     string       `json:"name"`
	Status   HealthStatus `json:"status"`
	Required bool         `json:"required"`
	Run      ID           `json:"run,omitempty"` // the one that the status rests on
	At       time.Time    `json:"at,omitzero"`
	Reason   string       `json:"reason,omitempty"`
	Fix      string       `json:"fix,omitempty"`
}

// DeriveHealth gives the standing of each gate in the facts about the base's tip.
// lastPass has, by gate, the newest run that passed on any inputs.
func DeriveHealth(f Facts, lastPass map[string]Run, now time.Time) []GateHealth {
	health := make([]GateHealth, len(f.Gates))
	for i, gate := range f.Gates {
		health[i] = f.gateHealth(gate, lastPass[gate.Gate.Name], now)
	}
	return health
}

func (f Facts) gateHealth(gate GateFacts, lastPass Run, now time.Time) GateHealth {
	verdict, standing := f.decideGate(gate), Standing(f.Counted(gate))
	h := GateHealth{Name: verdict.Name, Status: HealthUnproven, Required: verdict.Required}
	h.Fix = fmt.Sprintf("git decapod prove --rev %s --gate %s", ShellWord(f.Base), verdict.Name)
	if f.NeedsRunner {
		h.Fix = "as one of the policy's runners: " + h.Fix
	}
	switch {
	case verdict.Status == GateUnknown:
		h.Reason, h.Fix = verdict.Reason, cmp.Or(verdict.remedy, RepairCommand)
	case verdict.Status == GateFailed:
		run := standing[slices.IndexFunc(standing, func(run Run) bool { return run.ID == verdict.Run })]
		h.Status, h.Run, h.At = HealthContradicted, run.ID, run.At
		h.Reason = fmt.Sprintf("it failed on %s (%s); land a fix before it is run again", f.Base, verdict.Reason)
	case verdict.Status == GatePassed:
		h.age(standing, gate.Gate.MaxAge, now)
	case len(gate.Runs) == 0 && lastPass.ID != "":
		h.Status, h.Run, h.At, h.Reason = HealthStale, lastPass.ID, lastPass.At, "its inputs differ from those that it last passed on"
	default:
		h.Reason = cmp.Or(verdict.Reason, "it has not been run on "+f.Base)
	}
	return h
}

// age goes by the youngest of the passing runs.
func (h *GateHealth) age(passes []Run, limit time.Duration, now time.Time) {
	for _, run := range passes {
		if at := run.began(); at.After(h.At) && (limit == 0 || !at.After(now.Add(clockSlack))) {
			h.Run, h.At = run.ID, at
		}
	}
	switch {
	case limit == 0 || h.Run != "" && now.Sub(h.At) <= limit:
		h.Status, h.Fix = HealthVerified, ""
	case h.Run == "":
		h.Status, h.Reason, h.Fix = HealthStale, "its pass is dated in the future, so its age is not known", h.Fix+" --force"
	default:
		h.Status, h.Reason, h.Fix = HealthStale, "its pass is older than its max_age of "+limit.String(), h.Fix+" --force"
	}
}

// began reads the time in the run's id, which a signature covers as it does not cover At.
func (r Run) began() time.Time {
	_, rest, _ := strings.Cut(string(r.ID), "_")
	id, _ := ulid.Parse(rest)
	return ulid.Time(id.Time()).UTC()
}
