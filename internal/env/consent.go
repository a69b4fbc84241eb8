package env

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"git-decapod/internal/text"
	"git-decapod/model"
)

// acceptedDir holds an empty file for each check that may run in this clone.
const acceptedDir = "accepted"

// Accept lets checks run in this clone. They come from the shared state, which
// nobody reviews, so each has to have been written here or shown here.
func (e *Env) Accept(checks []model.Text) error {
	for _, check := range checks {
		if _, err := e.Store.LocalFile(acceptedDir, model.Digest(string(check))); err != nil {
			return err
		}
	}
	return nil
}

// ShowAndAccept is Accept for checks that were written elsewhere. Even --quiet shows them.
func (e *Env) ShowAndAccept(task model.ID, checks []model.Text) error {
	for _, check := range checks {
		if !e.Accepted(check) {
			e.Warnf("this check of task %s may now run here: %s", task.Short(), text.Line(string(check)))
		}
	}
	return e.Accept(checks)
}

// Accepted reports whether a check may run in this clone.
func (e *Env) Accepted(check model.Text) bool {
	_, err := os.Stat(filepath.Join(e.Store.LocalDir(), acceptedDir, model.Digest(string(check))))
	return err == nil
}

// CodeNeedsTerminal is the code of the error for a maintainer who cannot be asked.
const CodeNeedsTerminal = "needs_terminal"

// Maintainer returns the authority for what only a maintainer may do, and never
// an agent. An agent that names no id looks like the person, so it also takes a terminal.
func (e *Env) Maintainer(ctx context.Context, action string) (model.Authority, error) {
	who, err := e.Who()
	if err != nil {
		return model.Authority{}, err
	}
	escalate := e.EscalateCommand()
	if who.ID != "" && !who.Person {
		return model.Authority{}, model.ExitDenied.Errorf("people_only", "an agent may not %s, and %s is acting", action, who).
			WithFix("%s; a person in an agent's workspace adds --as-person", escalate)
	}
	by, err := e.Authority(ctx)
	if err != nil {
		return by, err
	}
	policy, err := e.Policy(ctx)
	switch by.Maintainer = policy.MayApprove(by.Actor); {
	case err != nil:
		return by, err
	case !by.Maintainer:
		return by, model.ExitDenied.Errorf("not_maintainer", "only a maintainer may %s, and %s is not one", action, by.Actor).
			WithFix("ask %s; or: %s", model.Abridge(policy.Maintainers), escalate)
	case e.Ask == nil:
		return by, model.ExitDenied.Errorf(CodeNeedsTerminal, "to %s, a maintainer has to type yes at a terminal", action).
			WithFix("run it yourself in a terminal; an agent runs: %s", escalate)
	}
	return by, nil
}

// EscalateCommand is how an agent asks for a person from here. Outside a workspace it has to name its task.
func (e *Env) EscalateCommand() string {
	if e.Workspace == nil {
		return model.EscalateCommand("")
	}
	return model.EscalateCommand(e.Workspace.Task)
}

// Confirm shows a maintainer what is at stake, and fails unless they type yes.
func (e *Env) Confirm(ctx context.Context, shown string) error {
	answer, err := e.Ask(ctx, shown+"\nType yes to go on: ")
	if err == nil && !strings.EqualFold(strings.TrimSpace(answer), "yes") {
		err = model.ExitRefused.Errorf("declined", "the answer was not yes, so nothing was changed").WithFix("run it again, and type yes")
	}
	return err
}
