package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/model"
)

func (w *world) bulkCases(context.Context) ([]benchCase, error) {
	if w.files > 0 {
		return nil, nil
	}
	export, err := w.beadsExport()
	if err != nil {
		return nil, err
	}
	var imported place // by the latest run
	importing := func(ctx context.Context) (trial, error) {
		imported = w.at(w.unique("imported"))
		if err := imported.write("Makefile", "test:\n"); err != nil {
			return trial{}, err
		}
		_, err := imported.git(ctx, "init", "decapod init", "add .", "commit -m Begin")
		return trial{imported.decapod("todo", "import", w.at("beads.jsonl").dir), func(string) error {
			out, err := imported.git(ctx, "ls-tree -r --name-only "+gitstore.StateRef+" "+string(model.KindTask))
			return errors.Join(err, counted(len(strings.Fields(out)), w.size))
		}}, err
	}
	indexing := func(ctx context.Context) (trial, error) {
		fresh := w.at(w.unique("fresh"))
		return trial{fresh.decapod("todo", "ready", "--limit", "20"), func(out string) error {
			if len(fresh.indexes()) == 0 {
				return errors.New("it left no index")
			}
			return errors.Join(counted(strings.Count(out, "\n"), 20), os.RemoveAll(fresh.dir))
		}}, w.cloneState(ctx, imported, fresh)
	}
	return []benchCase{
		{name: "`todo import`", bulk: true, target: target{times: 200, of: unitCommit, usual: true}, prepare: importing},
		{name: "Their index, in a fresh clone", bulk: true, target: target{times: 100, of: unitCommit, usual: true}, prepare: indexing},
		{name: "`export` of the whole store", bulk: true, prepare: w.clone.says("export", string(w.anyTask().ID))},
		{name: "`doctor` on the whole store", bulk: true, prepare: w.clone.says("doctor", "index")},
		{name: "The first `log ID` there", bulk: true, prepare: w.firstLog},
	}, w.home.write("beads.jsonl", export)
}

func (w *world) firstLog(ctx context.Context) (trial, error) {
	files, err := filepath.Glob(filepath.Join(w.clone.dir, ".git", "decapod", "changes*"))
	for _, file := range files {
		err = errors.Join(err, os.Remove(file))
	}
	t, failed := w.clone.says("log "+w.task, "todo.claim")(ctx)
	return t, errors.Join(err, failed)
}

type object = map[string]any

// beadsExport gives the tasks, with their dependencies and comments, as beads would.
func (b *backlog) beadsExport() (string, error) {
	comments := map[model.ID][]object{}
	for _, record := range b.comments {
		c := record.(*model.Comment)
		comments[c.Task] = append(comments[c.Task], object{"author": "dev", "text": c.Text, "created_at": c.At})
	}
	return b.jsonLines(func(task *model.Task) object {
		id := func(id model.ID) string { return "bd-" + string(id[len(id)-12:]) }
		var dependencies []object
		for _, other := range task.DependsOn {
			dependencies = append(dependencies, object{"issue_id": id(task.ID), "depends_on_id": id(other), "type": "blocks"})
		}
		issue := object{
			"id": id(task.ID), "title": task.Title, "description": task.Description, "status": "open", "priority": task.Priority,
			"issue_type": "task", "labels": task.Tags, "created_at": task.CreatedAt, "created_by": "dev",
			"dependencies": dependencies, "comments": comments[task.ID],
		}
		if task.Closed != nil {
			issue["status"], issue["closed_at"] = "closed", task.Closed.At
		}
		return issue
	})
}

func (b *backlog) jsonLines(line func(*model.Task) object) (string, error) {
	var out bytes.Buffer
	lines := json.NewEncoder(&out)
	for _, task := range b.tasks {
		if err := lines.Encode(line(task)); err != nil {
			return "", err
		}
	}
	return out.String(), nil
}
