package env

import (
	"context"
	"os"
	"path/filepath"
	"slices"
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

// NewApproval returns the acting maintainer's approval, signed where git can
// sign. It fails where the base's rules would not count the result.
func (e *Env) NewApproval(ctx context.Context, task model.ID, commit model.OID, reason model.Text, findings []model.Consent) (*model.Approval, error) {
	by, err := e.SignIn(ctx)
	if err != nil {
		return nil, err
	}
	base, err := e.Base(ctx)
	if err != nil {
		return nil, err
	}
	rules, err := e.InForceAt(ctx, base.Commit)
	if err != nil {
		return nil, err
	}
	approval := &model.Approval{ID: e.NewID("approval"), Task: task, Commit: commit, Findings: findings, Reason: reason, By: by.Actor, At: e.Now()}
	if e.Repo.CanSign() {
		signature, err := e.Repo.Sign(ctx, approval.Statement())
		if err != nil {
			return nil, model.ExitFailed.Errorf("signing_failed", "cannot sign the approval: %w", err).WithFix("check that git commit --gpg-sign works")
		}
		approval.Signature = model.Text(signature)
	}
	mine := func(id string) bool { return model.Person(id).Is(approval.By) }
	if rules.SignersListed && !slices.ContainsFunc(rules.Signers.Of(approval.Statement(), approval.Signature), mine) {
		return nil, model.ExitDenied.Errorf("not_a_signer", "an approval counts only when signed with the key that %s lists for %s", model.SignersFile, approval.By).
			WithFix("git config gpg.format ssh && git config user.signingKey PATH_TO_THAT_KEY")
	}
	return approval, nil
}
