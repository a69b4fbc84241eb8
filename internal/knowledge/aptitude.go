package knowledge

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/text"
	"git-decapod/model"
)

// Preference is a node that is looked up by a key. Its value is its title.
type Preference struct {
	Node
	Value model.Text `json:"value"`
}

func preference(node Node, err error) (Preference, error) {
	return Preference{Node: node, Value: node.Title}, err
}

// KeyInput names a preference.
type KeyInput struct {
	Key string `json:"key"`
}

// Keyed returns the nodes of a type that hold under a key, the newest first. Two clones may each have made one.
func Keyed(ctx context.Context, state *gitstore.Snapshot, kind model.NodeType, key string) ([]model.Node, error) {
	nodes, err := state.FindLinked[model.Node](ctx, model.KindNode, model.LinkKey, []string{strings.ToLower(key)})
	slices.Reverse(nodes)
	return slices.DeleteFunc(nodes, func(node model.Node) bool { return node.Type != kind || !node.Holds() }), err
}

// current returns the preferences under a key, any procedural one first. There must be one.
func (in KeyInput) current(ctx context.Context, e *env.Env) ([]Node, error) {
	state, err := e.State(ctx)
	if err != nil {
		return nil, err
	}
	records, err := Keyed(ctx, state, model.NodePreference, in.Key)
	if err == nil && len(records) == 0 {
		err = model.ExitNotFound.Errorf(gitstore.CodeNotFound, "there is no preference %q", in.Key).WithFix("git decapod aptitude list")
	}
	if err != nil {
		return nil, err
	}
	nodes, err := views(ctx, e, state, records...)
	slices.SortFunc(nodes, prevailingFirst)
	return nodes, err
}

// prevailingFirst orders the values that clones gave one key: a procedural one, and then the newest.
func prevailingFirst(a, b Node) int {
	return cmp.Or(cmp.Compare(b.Class, a.Class), cmp.Compare(b.ID, a.ID))
}

// oncePerKey leaves of each preference the value that Get returns.
func oncePerKey(nodes []Node) []Node {
	keyed := func(node Node) bool { return node.Type == model.NodePreference && node.Key != "" }
	best := map[string]Node{}
	for _, node := range nodes {
		if rival, ok := best[node.Key]; keyed(node) && (!ok || prevailingFirst(node, rival) < 0) {
			best[node.Key] = node
		}
	}
	return slices.DeleteFunc(nodes, func(node Node) bool { return keyed(node) && best[node.Key].ID != node.ID })
}

// Get returns a preference.
func Get(ctx context.Context, e *env.Env, in KeyInput) (Preference, error) {
	nodes, err := in.current(ctx, e)
	if err != nil {
		return Preference{}, err
	}
	return preference(nodes[0], nil)
}

// Preferences lists the preferences that hold, by key.
func Preferences(ctx context.Context, e *env.Env, in ListInput) ([]Preference, error) {
	in.Type = string(model.NodePreference)
	nodes, err := in.list(ctx, e, func(state *gitstore.Snapshot, q gitstore.Query) ([]model.Node, error) {
		q.Links, q.Limit = append(q.Links, model.Link{Name: model.LinkKeyed}), 0
		records, err := state.Find[model.Node](ctx, model.KindNode, q)
		slices.SortStableFunc(records, func(a, b model.Node) int { return cmp.Compare(a.Key, b.Key) })
		return records, err
	})
	nodes = oncePerKey(nodes)
	all := make([]Preference, len(nodes))
	for i, node := range nodes {
		all[i], _ = preference(node, nil)
	}
	return all, err
}

// SetInput gives a preference its value.
type SetInput struct {
	KeyInput
	Value string   `json:"value"`
	Paths []string `json:"paths,omitempty"` // none keeps those that it has
}

// Set records an advisory preference, in place of any earlier value.
func Set(ctx context.Context, e *env.Env, in SetInput) (Preference, error) {
	if err := model.Text(in.Key).Require("key"); err != nil {
		return Preference{}, err
	}
	earlier, err := in.current(ctx, e)
	if err != nil && !model.HasCode(err, gitstore.CodeNotFound) {
		return Preference{}, err
	}
	if len(earlier) > 0 && earlier[0].Class == Procedural {
		return Preference{}, model.ExitRefused.Errorf("immutable", "the preference %s is procedural, and only a maintainer may end it", earlier[0].Key).
			WithFix("git decapod federation dispute %s --reason 'WHY IT SHOULD CHANGE'", earlier[0].ID.Short())
	}
	if len(earlier) > 0 && len(in.Paths) == 0 {
		in.Paths = earlier[0].Bounds()
	}
	return preference(write(ctx, e, "aptitude.set", func(tx *gitstore.Tx) (*model.Node, error) {
		node, err := AddInput{Type: string(model.NodePreference), Key: strings.ToLower(in.Key), Title: in.Value, Paths: in.Paths}.Draft(ctx, e, tx.Snapshot)
		if err != nil {
			return nil, err
		}
		return node, retire(ctx, tx, earlier, func(old *model.Node) { old.SupersededBy = node.ID })
	}))
}

// retire ends those of the nodes that still hold.
func retire(ctx context.Context, tx *gitstore.Tx, nodes []Node, end func(*model.Node)) error {
	for _, listed := range nodes {
		node, err := tx.Node(ctx, listed.ID)
		if err == nil && node.Holds() {
			end(node)
			err = tx.Put(node)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Forget ends a preference. It stays in the history.
func Forget(ctx context.Context, e *env.Env, in KeyInput) (Preference, error) {
	nodes, err := in.current(ctx, e)
	if err != nil {
		return Preference{}, err
	}
	if err := allowRetiring(ctx, e, string(nodes[0].ID)); err != nil {
		return Preference{}, err
	}
	by, err := e.PrepareWrite(ctx)
	if err != nil {
		return Preference{}, err
	}
	return preference(write(ctx, e, "aptitude.forget", func(tx *gitstore.Tx) (*model.Node, error) {
		if err := retire(ctx, tx, nodes, func(node *model.Node) { node.Deprecated = &model.Remark{Reason: "forgotten", By: by, At: e.Now()} }); err != nil {
			return nil, err
		}
		return tx.Node(ctx, nodes[0].ID)
	}))
}

// PromoteInput makes the case for a preference.
type PromoteInput struct {
	KeyInput
	Evidence []string // sources
	Reason   string
}

// Promote makes an advisory preference procedural: a critical node with its evidence, approved by a maintainer.
func Promote(ctx context.Context, e *env.Env, in PromoteInput) (Preference, error) {
	if len(in.Evidence) == 0 {
		return Preference{}, model.ExitUsage.Errorf("missing_source", "a preference is promoted on evidence, and none was given").
			WithFix("add --evidence with one of: file:PATH, url:URL, cmd:COMMAND, commit:REV, event:ID")
	}
	earlier, err := in.current(ctx, e)
	if err != nil || earlier[0].Class == Procedural {
		return Get(ctx, e, in.KeyInput)
	}
	if _, err := e.Maintainer(ctx, "promote a preference"); err != nil {
		return Preference{}, err
	}
	state, err := e.State(ctx)
	if err != nil {
		return Preference{}, err
	}
	old := earlier[0]
	node, err := AddInput{
		Type: string(old.Type), Key: old.Key, Title: string(old.Title), Body: string(old.Body), Paths: old.Bounds(), Sources: in.Evidence, Critical: true,
	}.Draft(ctx, e, state)
	if err != nil {
		return Preference{}, err
	}
	node.Promoted = true
	node.Seal(node.Nonce)
	if err := e.ConfirmApproval(ctx, "Every brief will give this as the way things are done here:\n"+describe(*node)); err != nil {
		return Preference{}, err
	}
	consent := []model.Consent{{Key: node.PromotionKey(), What: model.Text("the preference " + node.Key + " is procedural")}}
	approval, err := e.NewApproval(ctx, "", "", cmp.Or(model.Tidy(in.Reason), "promoted on its evidence"), consent)
	if err != nil {
		return Preference{}, err
	}
	return preference(write(ctx, e, "aptitude.promote", func(tx *gitstore.Tx) (*model.Node, error) {
		return node, cmp.Or(tx.Put(approval), retire(ctx, tx, earlier, func(old *model.Node) { old.SupersededBy = node.ID }))
	}))
}

func describe(node model.Node) string {
	shown := "  " + node.Key + ": " + text.Line(string(node.Title)) + "\n" + text.Indent("  ", string(node.Body))
	for _, source := range node.Sources {
		shown += "  evidence: " + text.Line(string(source.Ref)) + "\n"
	}
	return shown
}
