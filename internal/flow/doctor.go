package flow

import (
	"cmp"
	"context"
	"slices"

	"git-decapod/hooks/install"
	"git-decapod/internal/doctor"
	"git-decapod/internal/env"
	"git-decapod/model"
	"git-decapod/workspaces"
)

// DoctorInput says whether to repair as well as look.
type DoctorInput struct {
	Fix bool `json:"fix,omitempty"`
}

// Doctor checks the clone. It opens the repository itself, since what is wrong may be that no Env opens.
func Doctor(ctx context.Context, p env.Process, in DoctorInput) (doctor.Report, error) {
	clone, err := doctor.Open(ctx, p)
	if err != nil {
		return doctor.Report{}, err
	}
	defer clone.Close()
	defer p.Progress.Begin("checking the clone")()
	state := []string{"state"}
	// Repairs go in this order too: nothing can be written until the locks are gone.
	return doctor.Run(ctx, clone, in.Fix,
		doctor.Check{Name: "git", Look: doctor.Git},
		doctor.Check{Name: "locks", Look: doctor.Locks},
		doctor.Check{Name: "config", Look: clone.Config},
		doctor.Check{Name: "state", Needs: []string{"git"}, Look: doctor.State},
		doctor.Check{Name: "writing", Needs: []string{"locks", "state"}, Look: doctor.Writing},
		doctor.Check{Name: "refspec", Needs: []string{"config", "state"}, Look: doctor.Fetching},
		doctor.Check{Name: "code", Look: doctor.Code},
		doctor.Check{Name: "policy", Needs: []string{"git", "code"}, Look: doctor.Policy},
		doctor.Check{Name: "records", Needs: state, Look: doctor.Records},
		doctor.Check{Name: "index", Needs: state, Look: doctor.Index},
		doctor.Check{Name: "notes", Needs: state, Look: doctor.Notes},
		doctor.Check{Name: "workspaces", Needs: state, Look: checkWorkspaces},
		doctor.Check{Name: "hooks", Look: checkHooks},
	)
}

// checkouts returns the directories whose hooks matter. Only configuration can make theirs differ.
func checkouts(e *env.Env) []string {
	dirs := []string{cmp.Or(e.Repo.WorkTree, e.Repo.GitDir)}
	if e.Repo.Config.Get("core.hooksPath") == "" && !e.Repo.Config.Bool("extensions.worktreeConfig") {
		return dirs
	}
	dirs = append(dirs, cmp.Or(workspaces.MainCheckout(e.Repo), dirs[0]))
	all, _ := workspaces.List(e.Repo)
	for _, w := range all {
		if !w.Missing {
			dirs = append(dirs, w.Path)
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// checkHooks passes over a clone without a state, which has yet to ask for hooks.
func checkHooks(ctx context.Context, e *env.Env) (found []doctor.Problem) {
	if state, err := e.Store.Stored(ctx); err == nil && state.Commit == "" || e.Repo.WorkTree == "" {
		return nil
	}
	seen := map[string]bool{}
	for _, dir := range checkouts(e) {
		reports, err := onHooksIn(ctx, e, dir, install.Status)
		found = append(found, doctor.From(err)...)
		for _, report := range reports {
			if report.State == install.Live || seen[report.Path] {
				continue
			}
			seen[report.Path] = true
			problem := doctor.Found("hook_"+string(report.State), "in %s the %s hook does not run git decapod: %s", dir, report.Hook, cmp.Or(report.Detail, "it is not installed")).
				Manual("%s", report.Fix)
			if report.State == install.Missing {
				problem = problem.Mended(func(ctx context.Context) (string, error) {
					if _, err := onHooksIn(ctx, e, dir, install.Install); err != nil {
						return "", err
					}
					return "installed it", markAdopted(ctx, e)
				})
			}
			found = append(found, problem)
		}
	}
	return found
}

func checkWorkspaces(ctx context.Context, e *env.Env) []doctor.Problem {
	all, err := workspaces.List(e.Repo)
	found := doctor.From(err)
	for _, w := range all {
		mend := func(ctx context.Context) (string, error) { return mendWorkspace(ctx, e, w) }
		switch tip, _ := e.Store.Resolve(ctx, "refs/heads/"+w.Branch); {
		case tip == "":
			found = append(found, doctor.Found("branch_gone", "the branch of workspace %s, %s, is gone", w.Name, w.Branch).
				Manual("git branch %s COMMIT; or keep its files in a rescue ref and be rid of it: git decapod workspace prune --force", model.ShellWord(w.Branch)))
		case w.Missing:
			found = append(found, doctor.Found("workspace_missing", "the workspace of task %s is not at %s", w.Task.Short(), w.Path).Mended(mend))
		case w.Incomplete:
			found = append(found, doctor.Found("workspace_incomplete", "the workspace at %s is only half made", w.Path).Mended(mend))
		}
	}
	return found
}

// mendWorkspace brings a workspace back, unless its task is over and it held nothing of its own.
func mendWorkspace(ctx context.Context, e *env.Env, w workspaces.Workspace) (string, error) {
	state, err := e.Store.Stored(ctx)
	if err != nil {
		return "", err
	}
	if task, _ := state.Task(ctx, w.Task); w.Missing && task != nil && !task.Blocks() {
		tip, _ := e.Store.Resolve(ctx, "refs/heads/"+w.Branch)
		if unsaved, err := w.Unsaved(ctx, e.Repo, []model.OID{tip}); err == nil && len(unsaved) == 0 && w.Remove(ctx, e.Repo, "") == nil {
			return "forgot it, since its task is over; its branch stays", nil
		}
	}
	_, base := e.KnownBase(ctx)
	rules, err := e.RulesAt(ctx, base)
	if err != nil {
		return "", err
	}
	made, _, err := workspaces.Ensure(ctx, e.Repo, workspaces.Spec{Task: w.Task, Agent: w.Agent, Name: w.Name, Branch: w.Branch, Setup: rules.Setup})
	for _, warning := range made.Warnings {
		e.Warnf("%s", warning)
	}
	did := "it is at " + made.Path
	if rules.Setup.Command != "" {
		did += "; git decapod workspace ensure, run there, runs its setup"
	}
	return did, err
}
