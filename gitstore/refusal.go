package gitstore

import (
	"context"
	"errors"
	"strings"

	"git-decapod/internal/git"
	"git-decapod/model"
)

// explainRefusal finds the pushes that failed by accident. The usual remedy,
// to keep the state elsewhere, would split the team's state over those.
func (s *Store) explainRefusal(ctx context.Context, err error) error {
	refusal, _ := errors.AsType[*model.Error](err)
	if refusal == nil || refusal.Code != CodeRefused {
		return err
	}
	// git tells of a lock in no other way than by naming its file.
	lock := s.remote.Ref + ".lock"
	switch push, failed := errors.AsType[*git.Error](err); {
	case !failed:
	case strings.Contains(push.Stderr, lock):
		return refusal.WithFix("run the command again; if the lock stays, have whoever runs %s remove %s there", s.remote.Name, lock)
	case !s.unsentIsWhole(ctx):
		return model.ExitFailed.Errorf("damaged_state", "the state here is damaged, so it cannot be sent: %w", push).WithFix(model.RepairCommand)
	}
	return err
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
