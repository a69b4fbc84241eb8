package gitstore

import (
	"context"
	"runtime"
	"sync"

	"git-decapod/model"
)

// While all records are read, only so many batches of so many are in memory beside the one in use.
const (
	maxAhead  = 4
	readBatch = 256
)

// sideBySide calls work with each number below n, on every processor. It returns the lowest for which work failed.
func sideBySide(n int, work func(i int) error) (failed int, err error) {
	workers := runtime.GOMAXPROCS(0)
	var mu sync.Mutex
	var group sync.WaitGroup
	for first := range workers {
		group.Go(func() {
			for i := first; i < n; i += workers {
				if problem := work(i); problem != nil {
					mu.Lock()
					defer mu.Unlock()
					if err == nil || i < failed {
						failed, err = i, problem
					}
					return
				}
			}
		})
	}
	group.Wait()
	return failed, err
}

// PutNew is Put for many records that the state does not have. With an error,
// it says which record was refused; a secret is refused here, and not only at the commit.
func (tx *Tx) PutNew(ctx context.Context, records []model.Record) (refused int, err error) {
	paths, files := make([]string, len(records)), make([][]byte, len(records))
	refused, err = sideBySide(len(records), func(i int) (err error) {
		if files[i], err = model.Encode(records[i]); err != nil {
			return err
		}
		paths[i] = records[i].Path()
		if err := model.CheckSecrets(paths[i], files[i], func() ([]byte, error) { return nil, nil }); err != nil {
			return err
		}
		return ctx.Err()
	})
	if err != nil {
		return refused, err
	}
	tx.screened = tx.screened || len(tx.staged) == 0
	for i, path := range paths {
		tx.staged[path] = files[i]
	}
	return 0, nil
}

// PutAgain stages what a transaction that lost a race had staged by PutNew, but for what the winner has brought.
func (tx *Tx) PutAgain(ctx context.Context, lost *Tx) error {
	tx.Describe(lost.subject, model.Text(lost.summary))
	for path, data := range lost.staged {
		if there, err := tx.lookup(ctx, path); err != nil {
			return err
		} else if there == "" {
			tx.PutRaw(path, data)
		}
	}
	return nil
}

// Rehearse runs a transaction on the snapshot, and throws its writes away.
func (s *Snapshot) Rehearse(decide Decide) error { return decide(s.store.begin(s.Commit)) }

// Stored is one of the state's files.
type Stored struct {
	Path string
	ID   model.OID
}

// Records lists the committed files of every kind, known or not, by path. It needs no index.
func (s *Snapshot) Records(ctx context.Context) ([]Stored, error) {
	root, err := s.root(ctx)
	if err != nil {
		return nil, err
	}
	change, err := s.store.Diff(ctx, model.EmptyTree, root)
	files := make([]Stored, 0, len(change))
	for _, file := range change {
		if file.Path != model.FormatPath {
			files = append(files, Stored{file.Path, file.New.ID})
		}
	}
	return files, err
}

// ReadEach reads files, converts them side by side, and uses the results in order.
// A file past model.MaxRecordSize reads as ReadFile says.
func ReadEach[T any](ctx context.Context, s *Snapshot, files []Stored, convert func(Stored, []byte) T, use func(T) error) error {
	return readEach(ctx, s.store.Objects, len(files), func(i int) model.OID { return files[i].ID },
		func(i int, data []byte) T { return convert(files[i], data) }, use)
}

// readEach has git, the conversions and their use all at work at once, each on a batch of its own.
// Where there is no id, there is no data.
func readEach[T any](ctx context.Context, o *Objects, n int, id func(i int) model.OID, convert func(i int, data []byte) T, use func(T) error) error {
	batch := func(first int) ([]T, error) {
		contents := make([][]byte, min(readBatch, n-first))
		var ids []model.OID
		var places []int
		for i := range contents {
			if id := id(first + i); id != "" {
				ids, places = append(ids, id), append(places, i)
			}
		}
		if err := o.readBlobs(ctx, ids, model.MaxRecordSize, func(i int, data []byte) { contents[places[i]] = data }); err != nil {
			return nil, err
		}
		results := make([]T, len(contents))
		for i, data := range contents {
			results[i] = convert(first+i, data)
		}
		return results, nil
	}
	type outcome struct {
		results []T
		err     error
	}
	var begun []chan outcome
	var workers sync.WaitGroup
	defer workers.Wait()
	for next := 0; next < n || len(begun) > 0; begun = begun[1:] {
		for ; next < n && len(begun) <= min(runtime.GOMAXPROCS(0), maxAhead); next += readBatch {
			done, first := make(chan outcome, 1), next
			begun = append(begun, done)
			workers.Go(func() { results, err := batch(first); done <- outcome{results, err} })
		}
		oldest := <-begun[0]
		if oldest.err != nil {
			return oldest.err
		}
		for _, result := range oldest.results {
			if err := use(result); err != nil {
				return err
			}
		}
	}
	return nil
}
