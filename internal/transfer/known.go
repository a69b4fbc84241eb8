package transfer

import (
	"context"
	"path"
	"strings"
	"time"

	"git-decapod/gitstore"
	"git-decapod/model"
)

// An imported task's id is derived, so that every clone gives it the same one. It starts with a
// digest of the old id alone: the tasks that may be the same one are found by name, with no index.
const kinLength = 11

func kinOf(oldID string) string { return body(model.DerivedID("", oldID))[:kinLength] }

// body returns an id without its kind.
func body(id model.ID) string { return string(id[strings.IndexByte(string(id), '_')+1:]) }

// birthmark tells an issue from those that other projects have given the same id.
func (it *item) birthmark() string {
	switch {
	case it.task.Tracker != formatGitHub && it.task.Tracker != formatBeads:
		return ""
	case !it.task.CreatedAt.IsZero():
		return it.task.CreatedAt.Format(time.RFC3339)
	case it.task.Tracker == formatGitHub:
		return string(it.task.Title)
	}
	return ""
}

func (it *item) derivedID() model.ID {
	whole := body(model.DerivedID("", string(it.task.Tracker), it.name.id, it.birthmark()))
	return model.ID(string(it.task.Kind) + "_" + kinOf(it.name.id) + whole[kinLength:])
}

// isTask reports whether the item is the issue that a task with the same old id was made from.
func (it *item) isTask(task *model.Task) bool {
	mine, theirs := it.task.Tracker, task.Tracker
	dated := !it.task.CreatedAt.IsZero() && !task.CreatedAt.IsZero()
	gap, sameTitle := it.task.CreatedAt.Sub(task.CreatedAt).Abs(), it.task.Title == task.Title
	switch {
	case mine == formatBeads || theirs == formatBeads:
		// Its ids mostly name their project, so they stand unless both the date and the title say otherwise.
		return mine == theirs && (!dated || gap <= time.Second || sameTitle)
	case mine != formatGitHub && theirs != formatGitHub:
		return mine == theirs
	case dated:
		return gap == 0
	}
	return sameTitle
}

// known is what the state already has of a backlog.
type known struct {
	paths map[string]bool
	kin   map[string][]*model.Task // an unreadable one has only its id
}

func loadKnown(ctx context.Context, state *gitstore.Snapshot, b *Backlog) (*known, error) {
	files, err := state.Records(ctx)
	if err != nil {
		return nil, err
	}
	k := &known{paths: make(map[string]bool, len(files)), kin: map[string][]*model.Task{}}
	wanted := map[string]bool{}
	for _, it := range b.items {
		wanted[it.name.kin()] = true
		for _, l := range it.links {
			wanted[l.to.kin()] = true
		}
	}
	var tasks []gitstore.Stored
	for _, file := range files {
		k.paths[file.Path] = true
		if id := idAt(file.Path); id.Valid() && model.KindTask.PathOf(id) == file.Path && wanted[body(id)[:kinLength]] {
			tasks = append(tasks, file)
		}
	}
	return k, state.ReadEach(ctx, tasks, func(file gitstore.Stored, data []byte) *model.Task {
		if record, err := model.Decode(file.Path, data); err == nil {
			return record.(*model.Task)
		}
		return &model.Task{ID: idAt(file.Path)}
	}, func(task *model.Task) error {
		kin := body(task.ID)[:kinLength]
		k.kin[kin] = append(k.kin[kin], task)
		return nil
	})
}

func idAt(file string) model.ID { return model.ID(strings.TrimSuffix(path.Base(file), path.Ext(file))) }

func (n name) kin() string {
	if n.tracker == formatOwn {
		return body(model.ID(n.id))[:kinLength]
	}
	return kinOf(n.id)
}

// find returns the task that an item has already become, or nil. id is the one that it would get now.
func (k *known) find(it *item, id model.ID) (found *model.Task) {
	own := it.name.tracker == formatOwn
	for _, task := range k.kin[body(id)[:kinLength]] {
		// The tracker may have changed its kind since.
		if task.ID == id || !own && body(task.ID) == body(id) {
			return task
		}
		if !own && found == nil && task.OldID != "" && it.isTask(task) {
			found = task
		}
	}
	return found
}

// named returns the one task here that has a name, or "".
func (k *known) named(n name) (id model.ID) {
	if n.tracker == formatOwn {
		if k.paths[model.KindTask.PathOf(model.ID(n.id))] {
			id = model.ID(n.id)
		}
		return id
	}
	for _, task := range k.kin[n.kin()] {
		if string(task.Tracker) != n.tracker {
			continue
		}
		if id != "" {
			return ""
		}
		id = task.ID
	}
	return id
}
