package gitstore

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"git-decapod/model"
)

// rawTree stores a tree with one object under each of the names, whatever git would think of it.
func rawTree(c *clone, mode string, object model.OID, names ...string) model.OID {
	var tree bytes.Buffer
	hash := hashOf(object)
	for _, name := range names {
		fmt.Fprintf(&tree, "%s %s\x00%s", mode, name, hash[:])
	}
	id, err := c.repo.Git("hash-object", "-w", "-t", "tree", "--literally", "--stdin").Stdin(&tree).Text(c.t.Context())
	check(c.t, err)
	return model.OID(id)
}

func numbered(count, width int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprintf("%0*d", width, i))
	}
	return names
}

// plant commits a directory with the same names in each directory of a level, the innermost first.
func (c *clone) plant(path string, levels ...[]string) {
	object, mode := model.OID(c.git.Git("rev-parse", StateRef+":"+model.FormatPath)), "100644"
	for _, names := range levels {
		object, mode = rawTree(c, mode, object, names...), "40000"
	}
	c.update(func(tx *Tx) error { tx.carried[path] = model.File{Mode: 0o40000, ID: object}; return nil })
}

// plantInHistory leaves billions of files in a commit below the newest, which lacks them again.
func (c *clone) plantInHistory(path string) {
	c.plant(path, slices.Repeat([][]string{numbered(2001, 4)}, 3)...)
	c.update(func(tx *Tx) error { tx.carried[path] = model.File{}; return nil })
}

func TestFetchedHistoryOfNodesIsHeldToTheLimits(t *testing.T) {
	t.Parallel()
	a, b, _ := pair(t, newTask("kept"))
	a.plantInHistory(string(model.KindNode))
	a.git.Git("push", "origin", StateRef)
	_, err := b.Sync(t.Context())
	wantCode(t, err, CodeStateTooLarge)

	// With work of its own, the clone would merge instead of taking the state over.
	b.git.Git("update-ref", "-d", b.remote.tracking)
	b.add(newTask("local"))
	_, err = b.Sync(t.Context())
	wantCode(t, err, CodeStateTooLarge)

	b.git.Git("push", "origin", "+"+StateRef+":"+StateRef)
	b.sync()
	same(t, "tasks", b.titles(), "kept", "local")
}

func TestFetchedTreesAreHeldToTheLimits(t *testing.T) {
	t.Parallel()
	for cause, levels := range map[string][][]string{
		"copies of others": slices.Repeat([][]string{numbered(100, 2)}, 5),
		"nest deeper":      slices.Repeat([][]string{{"x"}}, maxStateDepth),
		"is larger than":   {numbered(maxStateTreeSize/250, 250)},
		"is longer than":   {numbered(1, maxStateName+1)},
		"is repeated":      {{"x", "x"}},
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			a, b, remote := pair(t, newTask("kept"))
			a.plant("comments", levels...)
			a.git.Git("push", "origin", StateRef)

			b.add(newTask("local"))
			_, err := b.Sync(t.Context())
			if wantCode(t, err, CodeStateTooLarge); !strings.Contains(err.Error(), cause) {
				t.Errorf("the cause is not named: %v", err)
			}
			if same(t, "tasks", b.titles(), "kept", "local"); !b.warned("not merged") {
				t.Error("a read did not say that it is out of date")
			}
			push := []string{"push", "origin", "+" + StateRef + ":" + StateRef}
			if fix := err.(*model.Error).Fix; !strings.Contains(fix, strings.Join(push, " ")) { //nolint:errorlint // it is not wrapped
				t.Errorf("the fix is: %s", fix)
			}
			b.git.Git(push...)
			b.add(newTask("later"))
			b.sync()
			same(t, "published", []string{remote.Git("rev-parse", StateRef)}, string(b.now().Commit))
		})
	}
}
