package hooks

import (
	"git-decapod/internal/flow"
	"git-decapod/model"
)

// intent is what a tool call would do, as far as it concerns us.
type intent struct {
	refusals []refusal
	edits    []flow.Edit
	starts   bool // it starts or resumes a workspace
}

// refusal holds if the repository at dir uses git decapod.
type refusal struct {
	model.Interlock
	dir string
}

func refuse(code model.InterlockCode, message, fix string) refusal {
	return refusal{Code: code, Message: message, Fix: fix}
}

func (r refusal) at(dir string) refusal {
	r.dir = dir
	return r
}

const askPeople = "git decapod escalate --reason 'WHAT YOU NEED'"

func hooksOff(how string) refusal {
	return refuse("hooks_off", how+" turns hooks off, which an agent may not do", "leave it out, and mend what the hook refuses; or: "+askPeople)
}

func ourRef(ref string) refusal {
	return refuse(model.StoreBoundaryViolation, "only git decapod's commands may change "+ref, "git decapod sync; or, if the state is damaged: git decapod doctor --fix")
}

func tooMuch(limit string) refusal {
	return refuse("too_large", "a command line with more than "+limit+" cannot be checked", "split it up, and write files with the Write tool")
}
