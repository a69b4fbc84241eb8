package knowledge

import (
	"cmp"
	"context"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/model"
)

// AddInput describes a new node.
type AddInput struct {
	Title      string   `json:"title"`
	Type       string   `json:"type"`
	Body       string   `json:"body,omitempty"`
	Sources    []string `json:"sources,omitempty"`
	Paths      []string `json:"paths,omitempty"`
	Critical   bool     `json:"critical,omitempty"`
	Supersedes string   `json:"supersedes,omitempty"` // the node whose place it takes
	Key        string   `json:"-"`
}

// Draft makes a node that is ready to be stored.
func (in AddInput) Draft(ctx context.Context, e *env.Env, state *gitstore.Snapshot) (*model.Node, error) {
	by, err := e.SignIn(ctx)
	if err != nil {
		return nil, err
	}
	node := &model.Node{
		Type: model.NodeType(strings.ToLower(in.Type)), Critical: in.Critical, Key: in.Key,
		Title: model.TidyLine(in.Title), Body: model.Tidy(in.Body), CreatedBy: by.Actor, CreatedAt: e.Now(),
	}
	if node.Paths, err = plainPaths(in.Paths); err != nil {
		return nil, err
	}
	if node.Sources, err = cite(ctx, e, state, in.Sources); err != nil {
		return nil, err
	}
	node.Seal(env.Nonce())
	return node, node.Validate()
}

func plainPaths(patterns []string) ([]model.Text, error) {
	globs, err := model.ParsePaths(patterns)
	var paths []model.Text
	for _, glob := range globs {
		paths = append(paths, model.Text(glob))
	}
	return paths, err
}

// Add records a node.
func Add(ctx context.Context, e *env.Env, in AddInput) (Node, error) {
	if err := model.NodeType(strings.ToLower(in.Type)).Check(); err != nil {
		return Node{}, err
	}
	state, err := e.State(ctx)
	if err != nil {
		return Node{}, err
	}
	node, err := in.Draft(ctx, e, state)
	if err != nil {
		return Node{}, err
	}
	if in.Supersedes != "" {
		if err := allowRetiring(ctx, e, in.Supersedes); err != nil {
			return Node{}, err
		}
	}
	return write(ctx, e, "federation.add", func(tx *gitstore.Tx) (*model.Node, error) {
		if in.Supersedes == "" {
			return node, nil
		}
		return node, StageSupersession(ctx, tx, in.Supersedes, node)
	})
}

// write stores the node that decide returns.
func write(ctx context.Context, e *env.Env, op string, decide func(*gitstore.Tx) (*model.Node, error)) (Node, error) {
	var node *model.Node
	err := e.Write(ctx, op, func(tx *gitstore.Tx) (err error) {
		if node, err = decide(tx); err != nil {
			return err
		}
		tx.Describe(node.ID, node.Title)
		return tx.Put(node)
	})
	if err != nil {
		return Node{}, err
	}
	state, err := e.State(ctx)
	if err != nil {
		return Node{}, err
	}
	return view(ctx, e, state, *node)
}

// change applies one change to the node that is named.
func change(ctx context.Context, e *env.Env, op, name string, apply func(*gitstore.Tx, *model.Node) error) (Node, error) {
	return write(ctx, e, op, func(tx *gitstore.Tx) (*model.Node, error) {
		node, err := named(ctx, tx.Snapshot, name)
		if err != nil {
			return nil, err
		}
		return node, apply(tx, node)
	})
}

// LinkInput describes an edge.
type LinkInput struct {
	From   string `json:"from"`
	To     string `json:"to"`
	Type   string `json:"type,omitempty"` // relates_to by default
	Remove bool   `json:"remove,omitempty"`
}

// Link adds an edge, or takes one away.
func Link(ctx context.Context, e *env.Env, in LinkInput) (Node, error) {
	kind := model.EdgeType(cmp.Or(strings.ReplaceAll(strings.ToLower(in.Type), "-", "_"), string(model.EdgeRelatesTo)))
	if err := kind.Check(); err != nil {
		return Node{}, err
	}
	if kind == model.EdgeSupersedes && !in.Remove {
		return Supersede(ctx, e, SupersedeInput{ID: in.To, By: in.From})
	}
	return change(ctx, e, "federation.link", in.From, func(tx *gitstore.Tx, node *model.Node) error {
		other, err := named(ctx, tx.Snapshot, in.To)
		switch {
		case err != nil:
			return err
		case !in.Remove:
			return node.Link(kind, other, tx.NodeLookup(ctx))
		case !node.Unlink(kind, other.ID):
			return model.ExitNotFound.Errorf("not_found", "node %s has no %s edge to %s that can be removed", node.ID.Short(), kind, other.ID.Short()).
				WithFix("git decapod federation show %s", node.ID.Short())
		}
		return nil
	})
}
