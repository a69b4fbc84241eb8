package env

import (
	"context"
	"slices"

	"git-decapod/model"
)

// ConfirmApproval is Confirm before NewApproval. It does not ask for a yes that the key would
// make worthless. It signs nothing to find that out, since signing may ask for a passphrase or a touch.
func (e *Env) ConfirmApproval(ctx context.Context, shown string) error {
	by, rules, err := e.approver(ctx)
	if err != nil {
		return err
	}
	key, err := e.Repo.SigningKey(ctx)
	switch {
	case err != nil:
		return errSigning(err)
	case rules.SignersListed && (!e.Repo.CanSign() || key != nil && !includes(rules.Signers.Holding(key), by)):
		return errNotASigner(by)
	}
	return e.Confirm(ctx, shown)
}

// NewApproval returns the acting maintainer's approval, signed where git can
// sign. It fails where the base's rules would not count the result.
func (e *Env) NewApproval(ctx context.Context, task model.ID, commit model.OID, reason model.Text, findings []model.Consent) (*model.Approval, error) {
	by, rules, err := e.approver(ctx)
	if err != nil {
		return nil, err
	}
	approval := &model.Approval{ID: e.NewID("approval"), Task: task, Commit: commit, Findings: findings, Reason: reason, By: by, At: e.Now()}
	if e.Repo.CanSign() {
		signature, err := e.Repo.Sign(ctx, approval.Statement())
		if err != nil {
			return nil, errSigning(err)
		}
		approval.Signature = model.Text(signature)
	}
	if rules.SignersListed && !includes(rules.Signers.Of(approval.Statement(), approval.Signature), by) {
		return nil, errNotASigner(by)
	}
	return approval, nil
}

func (e *Env) approver(ctx context.Context) (by model.Actor, rules Rules, err error) {
	who, err := e.SignIn(ctx)
	if err != nil {
		return by, rules, err
	}
	base, err := e.Base(ctx)
	if err != nil {
		return by, rules, err
	}
	rules, err = e.InForceAt(ctx, base.Commit)
	return who.Actor, rules, err
}

func includes(identities []string, who model.Actor) bool {
	return slices.ContainsFunc(identities, func(id string) bool { return model.Person(id).Is(who) })
}

func errSigning(cause error) error {
	return model.ExitFailed.Errorf("signing_failed", "cannot sign the approval: %w", cause).WithFix("check that git commit --gpg-sign works")
}

func errNotASigner(who model.Actor) error {
	return model.ExitDenied.Errorf("not_a_signer", "an approval counts only when signed with the key that %s lists for %s", model.SignersFile, who).
		WithFix("git config gpg.format ssh && git config user.signingKey PATH_TO_THAT_KEY")
}
