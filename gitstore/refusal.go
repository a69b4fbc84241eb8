package gitstore

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"git-decapod/internal/git"
	"git-decapod/model"
)

// CodeRefused is the code of the error for a remote that will not take the state.
const CodeRefused = "remote_refused"

// refused first looks for an accident. The usual remedy, to keep the state elsewhere, would split the team's state over one.
func (s *Store) refused(ctx context.Context, answer git.PushedRef, failure error) error {
	fix := "ask for the right to push there, or keep the state in this clone with: git config " + ConfigRemote + " none"
	// git tells of a lock in no other way than by naming its file.
	lock := s.remote.Ref + ".lock"
	switch push, failed := errors.AsType[*git.Error](failure); {
	case failed && strings.Contains(push.Stderr, lock):
		fix = fmt.Sprintf("run the command again; if the lock stays, have whoever runs %s remove %s there", s.remote.Name, lock)
	case failed && !s.unsentIsWhole(ctx):
		return model.ExitFailed.Errorf("damaged_state", "the state here is damaged, so it cannot be sent: %w", push).WithFix(model.RepairCommand)
	case s.remote.takesNotes():
		fix = "if it takes only branches: git config " + ConfigStateBranch + " decapod-state; otherwise " + fix
	}
	if answer.Summary != "" {
		failure = fmt.Errorf("%s: %w", answer.Summary, failure)
	}
	return model.ExitFailed.Errorf(CodeRefused, "%s refused %s, and the local state is kept: %w", s.remote.Name, s.remote.Ref, failure).WithFix("%s", fix)
}

// unsentIsWhole reads only the objects that a push would send.
func (s *Store) unsentIsWhole(ctx context.Context) bool {
	tip, _ := s.Resolve(ctx, StateRef)
	if tip == "" {
		return true
	}
	var sent []model.OID
	if published, _ := s.Resolve(ctx, s.remote.tracking); published != "" {
		sent = append(sent, published)
	}
	return s.verify(ctx, []model.OID{tip}, sent...) == nil || ctx.Err() != nil
}
