package flow

import (
	"context"

	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/model"
)

// pointOffProtected fits the fix for a commit on a protected branch to what the
// agent holds: the verdict's own, to start the next task, fails when none is ready.
func pointOffProtected(ctx context.Context, e *env.Env, state *gitstore.Snapshot, verdict *model.Verdict) {
	for i, finding := range verdict.Findings {
		if finding.Code != string(model.WorkspaceRequired) {
			continue
		}
		way, err := wayOffProtected(ctx, e, state)
		if err != nil {
			return
		}
		if verdict.Findings[i].Fix = way; verdict.Fix == finding.Fix {
			verdict.Fix = way
		}
	}
}

func wayOffProtected(ctx context.Context, e *env.Env, state *gitstore.Snapshot) (string, error) {
	if e.Workspace != nil {
		return "git switch " + model.ShellWord(e.Workspace.Branch), nil
	}
	who, err := e.Who()
	if err != nil {
		return "", err
	}
	return wayToWorkspace(ctx, e, state, who.Actor)
}
