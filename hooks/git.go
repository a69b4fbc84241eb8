// Package hooks holds what git and agent clients call: each parses its input and calls one operation.
package hooks

import (
	"bufio"
	"context"
	"io"
	"strings"

	"git-decapod/internal/env"
	"git-decapod/internal/flow"
	"git-decapod/internal/judge"
	"git-decapod/internal/proofs"
	"git-decapod/model"
)

// PreCommit judges the staged tree.
func PreCommit(ctx context.Context, e *env.Env) (proofs.Report, error) {
	if used, err := inUse(ctx, e); !used {
		return proofs.Report{Allowed: true}, err
	}
	return flow.GuardCommit(ctx, e)
}

// PrePush judges the refs that git lists on the hook's input, and returns those that it refuses.
func PrePush(ctx context.Context, e *env.Env, args []string, input io.Reader) ([]flow.Refused, error) {
	var remote string
	if len(args) > 0 && e.Repo.Config.HasRemote(args[0]) {
		remote = args[0]
	}
	updates, err := readUpdates(input, "pre-push", func(fields []string) (from, to, ref string) { return fields[2], fields[0], fields[1] })
	if err != nil {
		return nil, err
	}
	for i := range updates {
		updates[i].Remote = remote
	}
	if used, err := inUse(ctx, e); !used {
		return nil, err
	}
	return flow.GuardPush(ctx, e, updates)
}

// PreReceive is PrePush on the server. Having the hook is what says that a repository uses git decapod.
func PreReceive(ctx context.Context, e *env.Env, input io.Reader) ([]flow.Refused, error) {
	updates, err := readUpdates(input, "pre-receive", func(fields []string) (from, to, ref string) { return fields[0], fields[1], fields[2] })
	if err != nil {
		return nil, err
	}
	return flow.GuardReceive(ctx, e, updates)
}

// readUpdates reads the last three fields of each line. What pre-push has before
// them may hold spaces, as in "main@{1 day ago}".
func readUpdates(input io.Reader, hook string, pick func(fields []string) (from, to, ref string)) ([]judge.RefUpdate, error) {
	var updates []judge.RefUpdate
	lines := bufio.NewScanner(input)
	for lines.Scan() {
		// A ref's name may hold any space but ASCII's.
		fields := strings.FieldsFunc(lines.Text(), func(r rune) bool { return r == ' ' })
		if len(fields) == 0 {
			continue
		}
		var from, to, ref string
		if len(fields) >= 3 {
			from, to, ref = pick(fields[len(fields)-3:])
		}
		if !model.OID(from).Valid() || !model.OID(to).Valid() {
			return nil, model.ExitUsage.Errorf("bad_hook_input", "%q is not a line of git's %s input", lines.Text(), hook).
				WithFix("pass git's standard input on to the hook unchanged")
		}
		updates = append(updates, judge.RefUpdate{Ref: ref, Old: object(from), New: object(to)})
	}
	return updates, lines.Err()
}

// object turns git's id for "nothing" into the empty one.
func object(id string) model.OID {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return model.OID(id)
}

// inUse is false in the other repositories that a global hook runs in, and costs them no network.
func inUse(ctx context.Context, e *env.Env) (bool, error) {
	if e.Repo.Config.Bool(env.ConfigAdopted) {
		return true, nil
	}
	state, err := e.Store.Snapshot(ctx)
	if err != nil || state.Commit != "" {
		return err == nil, err
	}
	offline := e.Offline
	e.Offline = true
	defer func() { e.Offline = offline; e.ForgetBase() }()
	return e.Governed(ctx), nil
}
