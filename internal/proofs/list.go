package proofs

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/model"
)

// ListInput selects proof runs.
type ListInput struct {
	Gate   string `json:"gate,omitempty"`
	Task   string `json:"task,omitempty"`
	Status string `json:"status,omitempty"`
	Limit  int    `json:"limit,omitempty"`
}

// List returns proof runs, the newest first.
func List(ctx context.Context, e *env.Env, in ListInput) ([]model.Run, error) {
	state, err := e.State(ctx)
	if err != nil {
		return nil, err
	}
	q := gitstore.Query{Newest: true, States: []string{string(model.RunPassed), string(model.RunFailed)}}
	if status := strings.ToLower(in.Status); slices.Contains(q.States, status) {
		q.States = []string{status}
	} else if status != "" {
		return nil, model.ExitUsage.Errorf("bad_status", "%q is not a run's status", in.Status).WithFix("%s", model.OneOf(in.Status, q.States...))
	}
	if in.Gate != "" {
		q.Links = []model.Link{{Name: model.LinkGate, Value: in.Gate}}
	}
	if in.Task != "" {
		if q.Owner, err = e.NamedTask(ctx, state, in.Task); err != nil {
			return nil, err
		}
	}
	if err := e.WarnOfUnreadable(ctx, state, model.KindRun); err != nil {
		return nil, err
	}
	return e.Limited(in.Limit, func(limit int) ([]model.Run, error) {
		q.Limit = limit
		runs, err := state.Find[model.Run](ctx, model.KindRun, q)
		if len(runs) == 0 && in.Gate != "" {
			// It is no error, since runs outlive their gate.
			if near, ok := nearestGate(ctx, e, in.Gate); ok {
				e.Notef("the base has no gate %q; did you mean %s?", in.Gate, near)
			}
		}
		return runs, err
	})
}

// nearestGate returns the base's gate that a name is a slip for. A base that cannot be read suggests nothing.
func nearestGate(ctx context.Context, e *env.Env, name string) (string, bool) {
	base, err := e.Base(ctx)
	if err != nil {
		return "", false
	}
	rules, _ := e.RulesAt(ctx, base.Commit)
	var names []string
	for _, gate := range rules.Gates {
		names = append(names, gate.Name)
	}
	near, ok := model.Nearest(name, names)
	return near, ok && near != name
}

// ShowInput names a run by its id, or a gate for its newest run.
type ShowInput struct {
	ID string `json:"id"`
}

// Detail is a run, with its output if it ran in this clone.
type Detail struct {
	model.Run
	Flaky    bool    `json:"flaky"` // its key has both passed and failed
	Replaced bool    `json:"replaced"`
	Log      *string `json:"log"`
}

// Show returns one run.
func Show(ctx context.Context, e *env.Env, in ShowInput) (Detail, error) {
	state, err := e.State(ctx)
	if err != nil {
		return Detail{}, err
	}
	found, err := state.Find[model.Run](ctx, model.KindRun,
		gitstore.Query{Links: []model.Link{{Name: model.LinkGate, Value: in.ID}, {Name: model.LinkVariant}}, Newest: true, Limit: 1})
	if err == nil && len(found) == 0 {
		var id model.ID
		if id, err = state.ResolveID(ctx, model.KindRun, in.ID); err == nil {
			found, err = state.Find[model.Run](ctx, model.KindRun, gitstore.Query{ID: id})
		} else if near, ok := nearestGate(ctx, e, in.ID); ok && model.HasCode(err, gitstore.CodeNotFound) {
			err = model.ExitNotFound.Errorf(gitstore.CodeNotFound, "%w", err).WithFix("did you mean: git decapod proof show %s", model.ShellWord(near))
		}
	}
	if err != nil {
		return Detail{}, err
	}
	if len(found) == 0 {
		return Detail{}, model.ExitFailed.Errorf(gitstore.CodeBadRecord, "run %s cannot be read", in.ID).WithFix(model.RepairCommand)
	}
	detail := Detail{Run: found[0]}
	runs, err := state.Runs(ctx, detail.Key)
	e.WarnOf("skipped", err)
	detail.Flaky = model.Flaky(runs)
	detail.Replaced = !slices.ContainsFunc(model.Standing(runs), func(run model.Run) bool { return run.ID == detail.ID })
	if log, err := os.ReadFile(filepath.Join(e.Store.LocalDir(), logsDir, logName(detail.ID))); err == nil {
		detail.Log = new(string(log))
	}
	return detail, nil
}
