package gitstore

import (
	"context"
	"math"

	"git-decapod/model"
)

// maxScopedPaths is where naming each path to the index costs more than reading all the guidance.
const maxScopedPaths = 64

// undisputedHint names the last tree of nodes that had no disputed decision, which spares most commits the index.
const undisputedHint = "undisputed"

// HasNodes reports, without the index, whether anything has been recorded.
func (s *Snapshot) HasNodes(ctx context.Context) (bool, error) {
	dir, err := s.lookup(ctx, string(model.KindNode))
	return dir != "", err
}

// Decisions returns every disputed decision, followed by at least the nodes that guide some paths.
func (s *Snapshot) Decisions(ctx context.Context, paths model.Globs) ([]model.Node, error) {
	dir, err := s.lookup(ctx, string(model.KindNode))
	undisputed := s.store.Recall(undisputedHint) == string(dir)
	if dir == "" || undisputed && len(paths) == 0 {
		return nil, err
	}
	disputed, err := s.Find[model.Node](ctx, model.KindNode,
		Query{States: []string{string(model.NodeDisputed)}, Links: []model.Link{{Name: model.LinkKind, Value: string(model.NodeDecision)}}})
	if err == nil && len(disputed) == 0 && !undisputed {
		s.store.Remember(undisputedHint, string(dir))
	}
	if err != nil || len(paths) == 0 {
		return disputed, err
	}
	guiding, _, err := s.Guidance(ctx, Scoped(paths), Room{Nodes: math.MaxInt32})
	return append(disputed, guiding...), err
}

// Scoped returns the paths to ask Guidance about: none, which means all, in place of very many.
func Scoped(paths model.Globs) model.Globs {
	if len(paths) > maxScopedPaths {
		return nil
	}
	return paths
}
