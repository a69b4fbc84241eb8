package knowledge

import (
	"cmp"
	"context"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/model"
)

// StageSupersession makes a node the successor of the one that is named.
func StageSupersession(ctx context.Context, tx *gitstore.Tx, name string, successor *model.Node) error {
	old, err := named(ctx, tx.Snapshot, name)
	if err != nil {
		return err
	}
	if err := old.Link(model.EdgeSupersedes, successor, tx.NodeLookup(ctx)); err != nil {
		return err
	}
	return tx.Put(old)
}

// allowRetiring asks a maintainer before a procedural preference is ended: it took one to make it.
func allowRetiring(ctx context.Context, e *env.Env, name string) error {
	state, err := e.State(ctx)
	if err != nil {
		return err
	}
	record, err := named(ctx, state, name)
	if err != nil {
		return err
	}
	node, err := view(ctx, e, state, *record)
	if err != nil || node.Class != Procedural || !node.Holds() {
		return err
	}
	if _, err := e.Maintainer(ctx, "end a procedural preference"); err != nil {
		return err
	}
	return e.Confirm(ctx, "This procedural preference will no longer hold:\n"+describe(*record))
}

// SupersedeInput names a node and its successor.
type SupersedeInput struct {
	Ref
	By string `json:"by"`
}

// Supersede replaces a node with another, and returns the old one.
func Supersede(ctx context.Context, e *env.Env, in SupersedeInput) (Node, error) {
	if err := allowRetiring(ctx, e, in.ID); err != nil {
		return Node{}, err
	}
	return change(ctx, e, "federation.supersede", in.ID, func(tx *gitstore.Tx, old *model.Node) error {
		successor, err := named(ctx, tx.Snapshot, in.By)
		if err != nil {
			return err
		}
		return old.Link(model.EdgeSupersedes, successor, tx.NodeLookup(ctx))
	})
}

// RemarkInput names a node, and gives the reason for changing its status.
type RemarkInput struct {
	Ref
	Reason string `json:"reason"`
}

func (in RemarkInput) apply(ctx context.Context, e *env.Env, op string, apply func(*model.Node, *model.Remark) error) (Node, error) {
	reason := model.Tidy(in.Reason)
	if err := reason.Require("reason"); err != nil {
		return Node{}, err
	}
	by, err := e.PrepareWrite(ctx)
	if err != nil {
		return Node{}, err
	}
	return change(ctx, e, op, in.ID, func(_ *gitstore.Tx, node *model.Node) error {
		return cmp.Or(node.CheckHolds(), apply(node, &model.Remark{Reason: reason, By: by, At: e.Now()}))
	})
}

// Deprecate ends a node that has no successor.
func Deprecate(ctx context.Context, e *env.Env, in RemarkInput) (Node, error) {
	if err := model.Tidy(in.Reason).Require("reason"); err != nil {
		return Node{}, err
	}
	if err := allowRetiring(ctx, e, in.ID); err != nil {
		return Node{}, err
	}
	return in.apply(ctx, e, "federation.deprecate", func(node *model.Node, remark *model.Remark) error {
		node.Deprecated = remark
		return nil
	})
}

// Dispute puts a node in doubt. It still holds, and is shown with the objection.
func Dispute(ctx context.Context, e *env.Env, in RemarkInput) (Node, error) {
	return in.apply(ctx, e, "federation.dispute", func(node *model.Node, remark *model.Remark) error {
		if node.Disputed != nil {
			return model.ExitConflict.Errorf("disputed", "node %s is already disputed, by %s", node.ID.Short(), node.Disputed.By).
				WithFix("git decapod federation show %s", node.ID.Short())
		}
		node.Disputed, node.Settled = remark, nil
		return nil
	})
}

// Settle ends a dispute in the node's favour. To end one against it, supersede or deprecate it.
func Settle(ctx context.Context, e *env.Env, in RemarkInput) (Node, error) {
	return in.apply(ctx, e, "federation.settle", func(node *model.Node, remark *model.Remark) error {
		if node.Disputed == nil {
			return model.ExitConflict.Errorf("not_disputed", "node %s is not disputed", node.ID.Short()).WithFix("git decapod federation list --status disputed")
		}
		if !remark.By.Person && remark.By.Name() != node.Disputed.By.Name() {
			return model.ExitDenied.Errorf("not_disputant", "only a person, or %s who raised it, may settle this dispute", node.Disputed.By).
				WithFix("%s", e.EscalateCommand())
		}
		node.Disputed, node.Settled = nil, remark
		return nil
	})
}
