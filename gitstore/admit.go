package gitstore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"git-decapod/model"
)

// Limits on the trees of a fetched state.
const (
	maxStateTreeSize = 4 << 20 // one directory, which is about 60,000 records
	maxStateDepth    = 8
	maxStateName     = 255
	maxStateEntries  = 1_000_000 // that one merge changes
	// Every record holds its own id, so no two files or directories are alike. Repeats
	// are how a few small trees come to describe billions of files.
	maxStateRepeats = 10_000
	admitBatch      = 32
)

// CodeStateTooLarge is the code of the error for a fetched state whose trees are past the limits.
const CodeStateTooLarge = "state_too_large"

// admit checks a fetched state where it differs from one that is already here.
// It comes before the merge: once in the local chain, a bad tree would fail every list.
func (s *Store) admit(ctx context.Context, known, published model.OID) error {
	trees, err := s.treesOf(ctx, model.Sides[model.OID]{Base: known, Published: published})
	if err != nil {
		return err
	}
	if _, err = s.readTreesUpTo(ctx, []plumbing.Hash{hashOf(trees.Published)}, maxStateTreeSize); err == nil {
		err = s.checkFormat(ctx, trees.Published, s.remote.place())
	}
	if err == nil {
		err = s.checkTrees(ctx, treePair{old: hashOf(trees.Base), new: hashOf(trees.Published)})
	}
	return err
}

// explainLimit gives the way on from a fetched state that is past a limit.
func (s *Store) explainLimit(err error) error {
	if past, ok := errors.AsType[pastLimit](err); ok {
		remote := model.ShellWord(s.remote.Name)
		return model.ExitFailed.Errorf(CodeStateTooLarge, "%s is not merged: %w", s.remote.place(), past).
			WithFix("put this clone's state in its place, and the others will publish theirs again: git push %s +%s:%s && git decapod sync",
				remote, StateRef, model.ShellWord(s.remote.Ref))
	}
	return err
}

// pastLimit says which limit a tree is past.
type pastLimit string

func (p pastLimit) Error() string { return string(p) }

func (s *Store) checkTrees(ctx context.Context, root treePair) error {
	walk := treeCheck{seen: map[plumbing.Hash]bool{}, next: []treePair{root}}
	for depth := 0; len(walk.next) > 0; depth++ {
		if depth == maxStateDepth {
			return pastLimit(fmt.Sprintf("its directories nest deeper than %d levels", maxStateDepth))
		}
		level := walk.next
		walk.next = nil
		for pairs := range slices.Chunk(level, admitBatch) {
			var hashes []plumbing.Hash
			for _, pair := range pairs {
				hashes = append(hashes, pair.old, pair.new)
			}
			trees, err := s.readTreesUpTo(ctx, hashes, maxStateTreeSize)
			for i := 0; err == nil && i < len(pairs); i++ {
				err = walk.directory(trees[pairs[i].old], trees[pairs[i].new])
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

type treeCheck struct {
	seen    map[plumbing.Hash]bool
	entries int
	next    []treePair
}

func (c *treeCheck) directory(old, current []object.TreeEntry) error {
	names := make(map[string]bool, len(current))
	for _, entry := range current {
		if names[entry.Name] || len(entry.Name) > maxStateName || strings.Contains(entry.Name, "/") {
			return pastLimit(fmt.Sprintf("the name %.40q is repeated, has a slash or is longer than %d bytes", entry.Name, maxStateName))
		}
		names[entry.Name] = true
	}
	pairEntries(old, current, func(_ string, old, current object.TreeEntry) {
		if current.Hash.IsZero() {
			return
		}
		c.entries++
		c.seen[current.Hash] = true
		if dir, _ := split(current); !dir.IsZero() {
			before, _ := split(old)
			c.next = append(c.next, treePair{old: before, new: dir})
		}
	})
	switch {
	case c.entries-len(c.seen) > maxStateRepeats:
		return pastLimit(fmt.Sprintf("more than %d of its files and directories are copies of others", maxStateRepeats))
	case c.entries > maxStateEntries:
		return pastLimit(fmt.Sprintf("it brings more than %d files and directories", maxStateEntries))
	}
	return nil
}
