package gitstore

import (
	"context"

	"git-decapod/internal/parallel"
	"git-decapod/model"
)

// PutNew is Put for many records that the state does not have. With an error,
// it says which record was refused; a secret is refused here, and not only at the commit.
func (tx *Tx) PutNew(ctx context.Context, records []model.Record) (refused int, err error) {
	type encoded struct {
		files   [][]byte // up to the one that is refused
		problem error
	}
	files := make([][]byte, 0, len(records))
	err = parallel.Batches(len(records), func(first, end int) (batch encoded, _ error) {
		for _, record := range records[first:end] {
			var data []byte
			if data, batch.problem = model.Encode(record); batch.problem == nil {
				batch.problem = model.CheckSecrets(record.Path(), data, func() ([]byte, error) { return nil, nil })
			}
			if batch.problem != nil {
				break
			}
			batch.files = append(batch.files, data)
		}
		return batch, ctx.Err()
	}, func(batch encoded) error { files = append(files, batch.files...); return batch.problem })
	if err != nil {
		return len(files), err
	}
	tx.screened = tx.screened || len(tx.staged) == 0
	for i, record := range records {
		tx.staged[record.Path()] = files[i]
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
func (s *Snapshot) ReadEach[T any](ctx context.Context, files []Stored, convert func(Stored, []byte) T, use func(T) error) error {
	return s.store.readEach(ctx, len(files), func(i int) model.OID { return files[i].ID },
		func(i int, data []byte) T { return convert(files[i], data) }, use)
}

// readEach has git, the conversions and their use all at work at once, each on a batch of its own.
// Where there is no id, there is no data.
func (o *Objects) readEach[T any](ctx context.Context, n int, id func(i int) model.OID, convert func(i int, data []byte) T, use func(T) error) error {
	return parallel.Batches(n, func(first, end int) ([]T, error) {
		contents := make([][]byte, end-first)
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
	}, func(results []T) error {
		for _, result := range results {
			if err := use(result); err != nil {
				return err
			}
		}
		return nil
	})
}
