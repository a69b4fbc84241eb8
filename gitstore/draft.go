package gitstore

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"git-decapod/model"
)

// draft holds new objects in memory until they are written.
type draft struct {
	objects *Objects
	added   map[plumbing.Hash]newObject
}

type newObject struct {
	kind plumbing.ObjectType
	data []byte
}

func (o *Objects) newDraft() *draft { return &draft{objects: o, added: map[plumbing.Hash]newObject{}} }

// keep holds on to an object's data, unless it is the same as the one that it replaces.
func (d *draft) keep(replaces plumbing.Hash, kind plumbing.ObjectType, data []byte) plumbing.Hash {
	hash := plumbing.ComputeHash(kind, data)
	if hash != replaces {
		d.added[hash] = newObject{kind, data}
	}
	return hash
}

func (d *draft) add(replaces plumbing.Hash, encode func(plumbing.EncodedObject) error) (plumbing.Hash, error) {
	raw := &plumbing.MemoryObject{}
	if err := encode(raw); err != nil {
		return plumbing.ZeroHash, fmt.Errorf("encode an object: %w", err)
	}
	content, err := raw.Reader()
	data := make([]byte, raw.Size())
	if err == nil {
		_, err = io.ReadFull(content, data)
	}
	return d.keep(replaces, raw.Type(), data), err
}

func (d *draft) blob(replaces model.OID, data []byte) model.File {
	return model.File{Mode: uint32(filemode.Regular), ID: oidOf(d.keep(hashOf(replaces), plumbing.BlobObject, data))}
}

func (d *draft) commit(tree model.OID, parents []model.OID, who object.Signature, message string) (model.OID, error) {
	commit := &object.Commit{Author: who, Committer: who, Message: message, TreeHash: hashOf(tree)}
	for _, parent := range parents {
		if parent != "" {
			commit.ParentHashes = append(commit.ParentHashes, hashOf(parent))
		}
	}
	hash, err := d.add(plumbing.ZeroHash, commit.Encode)
	return oidOf(hash), err
}

// edit returns the tree with the given files in place. The zero File removes one.
func (d *draft) edit(ctx context.Context, tree model.OID, files map[string]model.File) (model.OID, error) {
	hash, err := d.editDir(ctx, hashOf(tree), 0, slices.Sorted(maps.Keys(files)), files)
	if hash.IsZero() {
		return model.EmptyTree, err
	}
	return oidOf(hash), err
}

// editDir applies the sorted paths that share their first depth bytes. A
// directory left empty has the zero hash.
func (d *draft) editDir(ctx context.Context, dir plumbing.Hash, depth int, paths []string, files map[string]model.File) (plumbing.Hash, error) {
	old, err := d.objects.readTree(ctx, dir)
	if err != nil {
		return dir, err
	}
	entries := make(map[string]object.TreeEntry, len(old)+1)
	for _, entry := range old {
		entries[entry.Name] = entry
	}
	for len(paths) > 0 {
		name, _, nested := strings.Cut(paths[0][depth:], "/")
		entry, taken := object.TreeEntry{Name: name}, 1
		if nested {
			prefix := paths[0][:depth+len(name)+1]
			for taken < len(paths) && strings.HasPrefix(paths[taken], prefix) {
				taken++
			}
			sub, _ := split(entries[name])
			entry.Mode = filemode.Dir
			if entry.Hash, err = d.editDir(ctx, sub, len(prefix), paths[:taken], files); err != nil {
				return dir, err
			}
		} else {
			entry.Mode, entry.Hash = filemode.FileMode(files[paths[0]].Mode), hashOf(files[paths[0]].ID)
		}
		if !entry.Hash.IsZero() {
			entries[name] = entry
		} else if !nested || entries[name].Mode == filemode.Dir {
			// Emptying a directory spares the file that has taken its name.
			delete(entries, name)
		}
		paths = paths[taken:]
	}
	if len(entries) == 0 {
		return plumbing.ZeroHash, nil
	}
	tree := &object.Tree{Entries: slices.Collect(maps.Values(entries))}
	sort.Sort(object.TreeEntrySorter(tree.Entries))
	hash, err := d.add(dir, tree.Encode)
	d.objects.remember(d.objects.trees, hash, tree.Entries)
	return hash, err
}

// EditTree writes the tree that has the given files in place. The zero File removes one.
func (o *Objects) EditTree(ctx context.Context, tree model.OID, files map[string]model.File) (model.OID, error) {
	d := o.newDraft()
	edited, err := d.edit(ctx, tree, files)
	if err != nil || edited == tree {
		return edited, err
	}
	return edited, d.write(ctx, func() error { return nil })
}
