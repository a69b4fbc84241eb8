package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// refFindings judge a push whose tree does not matter.
func refFindings(f Facts) []Finding {
	switch push := f.Push; {
	case push.Default && push.Deletion:
		return []Finding{{
			Code: "protected_branch", Blocking: true,
			Message: push.Name + " is the default branch and may not be deleted",
			Fix:     "if another has taken its place: git config decapod.base BRANCH",
		}}
	case push.Protected && push.Deletion:
		return []Finding{{
			Code: "protected_branch", Blocking: true,
			Message: push.Name + " is protected and may not be deleted",
			Fix:     "land a change that takes it out of `protected` in " + PolicyFile,
		}}
	case push.Protected && push.Rewrite:
		// A server cannot know what the pusher calls it.
		pull := "git pull --rebase " + ShellWord(cmp.Or(push.Remote, "origin")) + " " + ShellWord(push.Name)
		return []Finding{{
			Code: "protected_branch", Blocking: true,
			Message: push.Name + " is protected, and this push would drop commits from it",
			Fix:     pull,
		}}
	case !push.Held:
		// A backup branch needs no proof, and still may not carry a secret.
		return ruleFindings(f)
	}
	return nil
}

func findings(f Facts) []Finding {
	return slices.Concat(branchFindings(f), policyFindings(f), ruleFindings(f), guardedFindings(f), coverageFindings(f))
}

func branchFindings(f Facts) []Finding {
	if f.AgentOnProtected == "" {
		return nil
	}
	return []Finding{{
		Code: "workspace_required", Blocking: true,
		Message: "an agent may not commit on " + f.AgentOnProtected + ", which is protected",
		Fix:     "git decapod start",
	}}
}

func policyFindings(f Facts) []Finding {
	var all []Finding
	mending := f.mending()
	if f.BrokenByTip != nil {
		all = append(all, Finding{
			Code: "bad_policy", Blocking: true,
			Message: "the change leaves a policy that does not load: " + f.BrokenByTip.Error(),
			Fix:     "correct that file and commit it",
		})
	}
	required := slices.ContainsFunc(f.Gates, func(g GateFacts) bool { return g.Gate.Required })
	if f.BrokenPolicy != nil {
		all = append(all, Finding{
			Code: "bad_policy", Blocking: !mending,
			Message: "the base's policy does not load: " + f.BrokenPolicy.Error(),
			Fix:     "correct it in a change that touches only " + PolicyDir + "/, and land that first",
		})
	} else if f.NoPolicy && f.Moment != AtCommit {
		all = append(all, Finding{
			Code: "no_gates", Blocking: true,
			Message: "no " + PolicyDir + "/ is committed, so nothing can be proven",
			Fix:     "git decapod init && git add " + PolicyDir + " && git commit -m 'Add the gates' " + PolicyDir,
		})
	} else if !required && f.Moment != AtCommit {
		all = append(all, Finding{
			Code: "no_gates", Blocking: !mending,
			Message: "no gate is required, so nothing can be proven",
			Fix:     "add a [[proof]] to " + ProofsFile,
		})
	}
	if f.PolicyMoved && f.Moment != AtCommit {
		all = append(all, Finding{
			Code:    "policy_moved",
			Message: "the policy on " + f.Base + " has changed since this branch left it",
			Fix:     "git rebase " + ShellWord(f.Base),
		})
	}
	return all
}

// guardedFindings name each guarded file apart, so that approvals hold however changes are combined.
func guardedFindings(f Facts) []Finding {
	if f.Adopting || f.Moment == AtCommit {
		return nil
	}
	var all []Finding
	always := guardedAlways()
	// Some file systems would let another letter case stand in for a client's settings.
	for _, file := range f.Change.Where(func(path string) bool {
		return always.Match(strings.ToLower(path)) || f.Policy.GuardedPaths.Match(path)
	}) {
		all = append(all, Finding{
			Code: "guarded_path", Files: Change{file}, Key: findingKey("guarded_path", "", Change{file}),
			Message: file.Path + " is guarded, and its change needs approval",
			Fix:     f.approveCommand(f.author(file)),
		})
	}
	return all
}

func coverageFindings(f Facts) []Finding {
	if !f.Policy.RequireWorkUnit || f.Moment != AtCompletion || len(f.Uncovered) == 0 || len(f.Change) == 0 {
		return nil
	}
	var commits []string
	for _, commit := range f.Uncovered {
		commits = append(commits, commit.Short())
	}
	return []Finding{{
		Code: "no_work_unit", Files: f.Change, Key: findingKey("no_work_unit", "", f.Change),
		Message: "the policy wants a task for every change, and none has " + Abridge(commits),
		Fix:     "do it in a task (git decapod todo add, then start); or " + f.approveCommand(nil),
	}}
}

// stateFindings are those that leave nothing else worth saying about a task's change.
func stateFindings(work *WorkFacts) []Finding {
	switch {
	case len(work.Dirty) > 0:
		in := "git -C " + ShellWord(work.Workspace)
		return []Finding{{
			Code: "dirty_workspace", Task: work.Task,
			Message: "the workspace has uncommitted changes: " + Abridge(work.Dirty),
			Fix:     in + " add --all && " + in + " commit -m 'MESSAGE'",
		}}
	case work.Empty:
		return []Finding{{
			Code: "empty_change", Task: work.Task,
			Message: "the task's branch changes nothing",
			Fix:     "commit the work; if none is needed: git decapod todo archive " + work.Task.Short() + " --reason 'nothing to change'",
		}}
	}
	return nil
}

// Abridge joins the first few items and counts the rest.
func Abridge(items []string) string {
	const shown = 5
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}
