package gitstore

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"git-decapod/internal/git"
	"git-decapod/model"
)

const (
	// maxStructureSize bounds a tree or a commit: a million entries fit in it.
	maxStructureSize = 128 << 20
	// maxCached bounds the objects that a long-lived process remembers.
	maxCached = 4096
)

// Objects reads the repository's objects, of the code and the state alike.
type Objects struct {
	repo *git.Repo

	mu      sync.Mutex
	trees   map[plumbing.Hash][]object.TreeEntry
	commits map[model.OID]*object.Commit
}

func newObjects(repo *git.Repo) *Objects {
	return &Objects{repo: repo, trees: map[plumbing.Hash][]object.TreeEntry{}, commits: map[model.OID]*object.Commit{}}
}

func hashOf(id model.OID) plumbing.Hash { return plumbing.NewHash(string(id)) }

func oidOf(hash plumbing.Hash) model.OID {
	if hash.IsZero() {
		return ""
	}
	return model.OID(hash.String())
}

// named is an object whose name git has told us, so it need not be hashed again.
type named struct {
	plumbing.MemoryObject
	hash plumbing.Hash
}

func (n *named) Hash() plumbing.Hash { return n.hash }

func encoded(found git.Object, name string, want plumbing.ObjectType) (plumbing.EncodedObject, error) {
	if found.Type != want.String() || found.Data == nil {
		return nil, missingObject(want, name)
	}
	object := &named{hash: plumbing.NewHash(found.ID)}
	object.SetType(want)
	_, err := object.Write(found.Data)
	return object, err
}

const codeMissingObject = "missing_object"

func missingObject(kind plumbing.ObjectType, name string) error {
	return model.ExitFailed.Errorf(codeMissingObject, "%s %s is missing or damaged", kind, name).WithFix(model.RepairCommand)
}

// read is Batch.Read, with patience for what is missing during a `git gc`:
// its writer puts back an object that was pruned as a ref came to reach it.
func (o *Objects) read(ctx context.Context, names []string, limit int64, each func(i int, found git.Object)) error {
	var missing []int
	err := o.repo.Objects.Read(ctx, names, limit, func(i int, found git.Object) {
		if found.ID == "" {
			missing = append(missing, i)
		} else {
			each(i, found)
		}
	})
	var patience time.Duration
	if len(missing) > 0 && o.collecting() {
		patience = time.Second
	}
	const pause = 20 * time.Millisecond
	for _, i := range missing {
		var found git.Object
		for again := patience > 0; again && err == nil; again = found.ID == "" && patience > 0 {
			time.Sleep(pause)
			patience -= pause
			err = o.repo.Objects.Read(ctx, names[i:i+1], limit, func(_ int, f git.Object) { found = f })
		}
		each(i, found)
	}
	return err
}

// Resolve returns the object that a revision names, or "" when there is none.
func (o *Objects) Resolve(ctx context.Context, rev string) (model.OID, error) {
	found, err := o.repo.Objects.Info(ctx, rev)
	return model.OID(found.ID), err
}

// ResolveCommit is Resolve for a commit, through any tags.
func (o *Objects) ResolveCommit(ctx context.Context, rev string) (model.OID, error) {
	return o.Resolve(ctx, rev+"^{commit}")
}

func (o *Objects) cachedCommit(id model.OID) *object.Commit {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.commits[id]
}

func (o *Objects) commit(ctx context.Context, id model.OID) (*object.Commit, error) {
	if commit := o.cachedCommit(id); commit != nil {
		return commit, nil
	}
	commit := &object.Commit{}
	if err := o.readInto(ctx, id, commit); err != nil {
		return nil, err
	}
	o.remember(o.commits, id, commit)
	return commit, nil
}

func (o *Objects) readInto(ctx context.Context, id model.OID, into object.Object) error {
	var found git.Object
	if err := o.read(ctx, []string{string(id)}, maxStructureSize, func(_ int, f git.Object) { found = f }); err != nil {
		return err
	}
	raw, err := encoded(found, string(id), into.Type())
	if err != nil {
		return err
	}
	if err := into.Decode(raw); err != nil {
		return fmt.Errorf("read %s %s: %w", into.Type(), id, err)
	}
	return nil
}

func (o *Objects) remember[K comparable, V any](cache map[K]V, key K, value V) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(cache) >= maxCached {
		clear(cache)
	}
	cache[key] = value
}

// TreeOf returns a commit's tree. No commit has the empty tree.
func (o *Objects) TreeOf(ctx context.Context, commit model.OID) (model.OID, error) {
	if commit == "" {
		return model.EmptyTree, nil
	}
	found, err := o.commit(ctx, commit)
	if err != nil {
		return "", err
	}
	return oidOf(found.TreeHash), nil
}

func (o *Objects) treesOf(ctx context.Context, commits model.Sides[model.OID]) (model.Sides[model.OID], error) {
	return commits.Map(func(id model.OID) (model.OID, error) { return o.TreeOf(ctx, id) })
}

// Parents returns a commit's parents.
func (o *Objects) Parents(ctx context.Context, commit model.OID) ([]model.OID, error) {
	found, err := o.commit(ctx, commit)
	if err != nil {
		return nil, err
	}
	parents := make([]model.OID, len(found.ParentHashes))
	for i, hash := range found.ParentHashes {
		parents[i] = oidOf(hash)
	}
	return parents, nil
}

// readTrees reads many trees in one exchange with git. The zero hash is an empty tree.
func (o *Objects) readTrees(ctx context.Context, hashes []plumbing.Hash) (map[plumbing.Hash][]object.TreeEntry, error) {
	return o.readTreesUpTo(ctx, hashes, maxStructureSize)
}

func (o *Objects) readTreesUpTo(ctx context.Context, hashes []plumbing.Hash, limit int64) (map[plumbing.Hash][]object.TreeEntry, error) {
	trees := make(map[plumbing.Hash][]object.TreeEntry, len(hashes))
	empty := hashOf(model.EmptyTree)
	var wanted []string
	o.mu.Lock()
	for _, hash := range hashes {
		if _, seen := trees[hash]; seen || hash.IsZero() || hash == empty {
			continue
		}
		entries, cached := o.trees[hash]
		if trees[hash] = entries; !cached {
			wanted = append(wanted, hash.String())
		}
	}
	o.mu.Unlock()
	if len(wanted) == 0 {
		return trees, nil
	}
	var problem error
	err := o.read(ctx, wanted, limit, func(i int, found git.Object) {
		if found.Size > limit {
			problem = pastLimit(fmt.Sprintf("tree %s is larger than %d bytes", wanted[i], limit))
			return
		}
		var tree object.Tree
		raw, err := encoded(found, wanted[i], plumbing.TreeObject)
		if err == nil {
			err = tree.Decode(raw)
		}
		if err != nil {
			problem = err
			return
		}
		trees[tree.Hash] = tree.Entries
		o.remember(o.trees, tree.Hash, tree.Entries)
	})
	if err != nil {
		return nil, err
	}
	return trees, problem
}

func (o *Objects) readTree(ctx context.Context, hash plumbing.Hash) ([]object.TreeEntry, error) {
	trees, err := o.readTrees(ctx, []plumbing.Hash{hash})
	return trees[hash], err
}

// entry returns what a tree holds at a path: the zero entry when nothing.
func (o *Objects) entry(ctx context.Context, tree model.OID, path string) (object.TreeEntry, error) {
	at := object.TreeEntry{Mode: filemode.Dir, Hash: hashOf(tree)}
	for name := range strings.SplitSeq(path, "/") {
		if at.Mode != filemode.Dir {
			return object.TreeEntry{}, nil
		}
		entries, err := o.readTree(ctx, at.Hash)
		if err != nil {
			return object.TreeEntry{}, err
		}
		at = entryNamed(entries, name)
	}
	return at, nil
}

// entryNamed returns the zero entry when there is none of that name.
func entryNamed(entries []object.TreeEntry, name string) object.TreeEntry {
	if i := slices.IndexFunc(entries, func(entry object.TreeEntry) bool { return entry.Name == name }); i >= 0 {
		return entries[i]
	}
	return object.TreeEntry{}
}

// Lookup returns the object that a tree holds at a path, or "".
func (o *Objects) Lookup(ctx context.Context, tree model.OID, path string) (model.OID, error) {
	entry, err := o.entry(ctx, tree, path)
	return oidOf(entry.Hash), err
}

// ReadFile returns the content of a file in a tree: nil when there is none,
// and limit+1 bytes of padding when it is larger, which every parser refuses.
func (o *Objects) ReadFile(ctx context.Context, tree model.OID, path string, limit int) ([]byte, error) {
	id, err := o.Lookup(ctx, tree, path)
	if err != nil {
		return nil, err
	}
	return o.ReadBlob(ctx, id, limit)
}

// ReadBlob is ReadFile for a file that is known by its id.
func (o *Objects) ReadBlob(ctx context.Context, id model.OID, limit int) ([]byte, error) {
	if id == "" {
		return nil, nil
	}
	var data []byte
	err := o.readBlobs(ctx, []model.OID{id}, limit, func(_ int, content []byte) { data = content })
	return data, err
}

// readBlobs reads many files in one exchange with git. One that is too large,
// or is not a file, reads as ReadFile says.
func (o *Objects) readBlobs(ctx context.Context, ids []model.OID, limit int, each func(i int, data []byte)) error {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = string(id)
	}
	var problem error
	var padding []byte
	err := o.read(ctx, names, int64(limit), func(i int, found git.Object) {
		switch {
		case found.ID == "":
			problem = missingObject(plumbing.BlobObject, names[i])
		case found.Data == nil:
			if padding == nil {
				padding = make([]byte, limit+1)
			}
			each(i, padding)
		default:
			each(i, found.Data)
		}
	})
	if err != nil {
		return err
	}
	return problem
}
