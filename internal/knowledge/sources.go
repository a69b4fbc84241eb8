package knowledge

import (
	"cmp"
	"context"
	"os"
	"strings"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/internal/text"
	"git-decapod/model"
)

// maxCitedSize bounds a file that a source may pin.
const maxCitedSize = 16 << 20

// files reads cited files as the user has them: in the working tree, or else at HEAD.
type files struct {
	e    *env.Env
	read map[string]*string // nil for one that is not there
}

func newFiles(e *env.Env) files { return files{e: e, read: map[string]*string{}} }

func (f files) content(ctx context.Context, path string) *string {
	if content, seen := f.read[path]; seen {
		return content
	}
	var data []byte
	if f.e.Repo.WorkTree != "" {
		data = readWithin(f.e.Repo.WorkTree, path)
	}
	if data == nil && (f.e.Repo.WorkTree == "" || f.e.Repo.Config.Bool("core.sparseCheckout")) {
		tree, _ := f.e.Store.Resolve(ctx, "HEAD^{tree}")
		data, _ = f.e.Store.ReadFile(ctx, tree, path, maxCitedSize)
	}
	if f.read[path] = nil; data != nil && len(data) <= maxCitedSize {
		f.read[path] = new(string(data))
	}
	return f.read[path]
}

// readWithin follows no link out of the directory: the path may come from fetched state.
func readWithin(dir, path string) []byte {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	data, _ := text.ReadStart(root.FS(), path, maxCitedSize+1)
	return data
}

func (f files) stale(ctx context.Context, sources []model.Source) []model.Text {
	var stale []model.Text
	for _, source := range sources {
		if citation, _ := model.ParseSource(string(source.Ref)); citation.Scheme == "file" {
			if content := f.content(ctx, citation.Target); content == nil || !source.StillIn(*content) {
				stale = append(stale, source.Ref)
			}
		}
	}
	return stale
}

// cite checks that what the sources name exists, and pins the files.
func cite(ctx context.Context, e *env.Env, state *gitstore.Snapshot, refs []string) ([]model.Source, error) {
	var sources []model.Source
	for _, ref := range refs {
		citation, err := model.ParseSource(strings.TrimSpace(ref))
		if err != nil {
			return nil, err
		}
		var source model.Source
		switch citation.Scheme {
		case "file":
			source, err = citeFile(ctx, e, citation)
		case "commit":
			var commit model.OID
			commit, err = judge.Commit(ctx, e, citation.Target)
			citation.Target = string(commit)
		case "event":
			citation.Target, err = eventID(ctx, e, state, citation.Target)
		}
		if err != nil {
			return nil, err
		}
		source.Ref = model.Text(citation.String())
		sources = append(sources, source)
	}
	return sources, nil
}

func citeFile(ctx context.Context, e *env.Env, citation model.Citation) (model.Source, error) {
	content := newFiles(e).content(ctx, citation.Target)
	if content == nil {
		return model.Source{}, model.ExitNotFound.Errorf("missing_source", "there is no file %s of up to %d MiB here", citation.Target, maxCitedSize>>20).
			WithFix("give its path from the top of the repository")
	}
	// Nobody else has an ignored file, and a digest of one may give away a secret.
	if ignored, _ := e.Repo.Git("check-ignore", "--quiet", "--", "./"+citation.Target).Test(ctx); ignored {
		return model.Source{}, model.ExitUsage.Errorf("bad_source", "%s is ignored by git, so no other clone has it", citation.Target).
			WithFix("cite a file that is committed, or will be")
	}
	return citation.Pin(*content)
}

// eventID resolves an operation of the trace, by its commit, or a record by its id.
func eventID(ctx context.Context, e *env.Env, state *gitstore.Snapshot, name string) (string, error) {
	commit, _ := e.Store.ResolveCommit(ctx, name)
	if held, err := e.Store.Holds(ctx, state.Commit, commit); held || err != nil {
		return string(commit), err
	}
	var problem error
	for _, kind := range []model.RecordKind{model.KindTask, model.KindRun, model.KindComment, model.KindApproval, model.KindNode, model.KindConflict} {
		id, err := state.ResolveID(ctx, kind, name)
		if err == nil {
			return string(id), nil
		}
		if !model.HasCode(err, gitstore.CodeNotFound) {
			problem = err
		}
	}
	return "", cmp.Or[error](problem, model.ExitNotFound.Errorf("missing_source", "there is no event %q", name).
		WithFix("name an operation by its commit, or a record by its id: git decapod log"))
}
