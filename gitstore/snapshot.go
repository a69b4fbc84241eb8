package gitstore

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/object"

	"git-decapod/model"
)

// Snapshot is the state at one commit. Its lookups walk a few trees and need no index.
type Snapshot struct {
	Commit model.OID // empty when there is no state yet

	store  *Store
	index  *Index // its own, when the shared one follows another commit
	tree   model.OID
	staged map[string][]byte // a transaction's own writes; nil content is a deletion
	// carried are the files that a merge takes over unread; the zero File is a deletion.
	carried map[string]model.File
	showing bool // see ForShowing
}

// root returns the state's tree, once its format is known to be ours.
func (s *Snapshot) root(ctx context.Context) (model.OID, error) {
	if s.tree != "" {
		return s.tree, nil
	}
	tree, err := s.store.TreeOf(ctx, s.Commit)
	if err == nil && s.Commit != "" {
		err = s.store.checkFormat(ctx, tree, "the state at "+s.Commit.Short())
	}
	if err == nil {
		s.tree = tree
	}
	return tree, err
}

func (s *Snapshot) lookup(ctx context.Context, path string) (model.OID, error) {
	if file, carried := s.carried[path]; carried {
		return file.ID, nil
	}
	tree, err := s.root(ctx)
	if err != nil {
		return "", err
	}
	return s.store.Lookup(ctx, tree, path)
}

// Raw returns a record as it is stored, or nil when there is none.
func (s *Snapshot) Raw(ctx context.Context, path string) ([]byte, error) {
	if data, staged := s.staged[path]; staged {
		return data, nil
	}
	id, err := s.lookup(ctx, path)
	if err != nil {
		return nil, err
	}
	return s.store.ReadBlob(ctx, id, model.MaxRecordSize)
}

// CodeBadRecord is the code of the error for a record that cannot be read.
const CodeBadRecord = "bad_record"

func badRecord(path string, problem error) error {
	return model.ExitFailed.Errorf(CodeBadRecord, "record %s cannot be read: %w", path, problem).WithFix(model.RepairCommand)
}

func decode[T any](path string, data []byte) (*T, error) {
	if data == nil {
		return nil, nil
	}
	record, err := model.Decode(path, data)
	if err != nil {
		return nil, badRecord(path, err)
	}
	return any(record).(*T), nil
}

// Get returns the record at a path, or nil when there is none. T must be the path's kind.
func (s *Snapshot) Get[T any](ctx context.Context, path string) (*T, error) {
	if s.showing {
		records, err := s.shown[T](ctx, path, path)
		if len(records) == 0 {
			return nil, err
		}
		return &records[0], err
	}
	data, err := s.Raw(ctx, path)
	if err != nil {
		return nil, err
	}
	return decode[T](path, data)
}

// list returns the committed records whose paths start alike, by name. They share a directory.
func (s *Snapshot) list[T any](ctx context.Context, start string) ([]T, error) {
	if s.showing {
		return s.shown[T](ctx, start, start+lastRune)
	}
	dir, group := path.Split(start)
	tree, err := s.lookup(ctx, path.Clean(dir))
	if err != nil {
		return nil, err
	}
	all, err := s.store.readTree(ctx, hashOf(tree))
	entries := slices.DeleteFunc(slices.Clone(all), func(entry object.TreeEntry) bool { return !strings.HasPrefix(entry.Name, group) })
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	ids := make([]model.OID, len(entries))
	for i, entry := range entries {
		ids[i] = oidOf(entry.Hash)
	}
	var records []T
	var problem error
	err = s.store.readBlobs(ctx, ids, model.MaxRecordSize, func(i int, data []byte) {
		if record, err := decode[T](dir+entries[i].Name, data); err != nil {
			problem = err
		} else {
			records = append(records, *record)
		}
	})
	if err != nil {
		return nil, err
	}
	return records, problem
}

// Runs returns the runs of a key, oldest first. When one is unreadable, it
// returns the others along with an error.
func (s *Snapshot) Runs(ctx context.Context, key model.Key) ([]model.Run, error) {
	runs, err := s.list[model.Run](ctx, model.RunsOf(key))
	slices.SortStableFunc(runs, func(a, b model.Run) int { return a.At.Compare(b.At) })
	return runs, err
}

// Task returns a task, or nil.
func (s *Snapshot) Task(ctx context.Context, id model.ID) (*model.Task, error) {
	return s.Get[model.Task](ctx, model.KindTask.PathOf(id))
}

// Claim returns the claim on a task, or nil.
func (s *Snapshot) Claim(ctx context.Context, task model.ID) (*model.Claim, error) {
	return s.Get[model.Claim](ctx, model.KindClaim.PathOf(task))
}

// Unit returns a task's work unit, or nil when it has no branch yet.
func (s *Snapshot) Unit(ctx context.Context, task model.ID) (*model.Unit, error) {
	return s.Get[model.Unit](ctx, model.KindUnit.PathOf(task))
}

// Ticket returns a task, which must exist, with its claim.
func (s *Snapshot) Ticket(ctx context.Context, id model.ID) (model.Ticket, error) {
	task, err := s.Task(ctx, id)
	if err != nil {
		return model.Ticket{}, err
	}
	if task == nil {
		return model.Ticket{}, notFound(model.KindTask, string(id))
	}
	claim, err := s.Claim(ctx, id)
	return model.Ticket{Task: *task, Claim: claim}, err
}

// TaskLookup lets the model follow links between tasks. An unreadable one links to nothing.
func (s *Snapshot) TaskLookup(ctx context.Context) model.TaskLookup {
	return func(id model.ID) (*model.Task, error) {
		task, err := s.Task(ctx, id)
		if model.HasCode(err, CodeBadRecord) {
			return nil, nil
		}
		return task, err
	}
}

// Blockers returns the dependencies that a task still waits for. One that is
// missing or unreadable is not known to have landed.
func (s *Snapshot) Blockers(ctx context.Context, task model.Task) ([]model.ID, error) {
	var blockers []model.ID
	lookup := s.TaskLookup(ctx)
	for _, id := range task.DependsOn {
		dependency, err := lookup(id)
		if err != nil {
			return nil, err
		}
		if dependency == nil || dependency.Blocks() {
			blockers = append(blockers, id)
		}
	}
	return blockers, nil
}
