package doctor

import (
	"context"
	"slices"

	"git-decapod/internal/env"
	"git-decapod/model"
)

// Policy checks the policy files at the base and on disk.
func Policy(ctx context.Context, e *env.Env) (found []Problem) {
	name, commit := e.KnownBase(ctx)
	base, err := e.RulesAt(ctx, commit)
	found = append(From(err), unloadable(base, "at "+name, "mend it in a commit that changes "+model.PolicyDir+"/ alone, and get that onto "+name)...)
	switch {
	case commit == "":
		found = append(found, Found("policy_not_committed", "%s/ is not committed on %s, so nothing can be verified", model.PolicyDir, name).
			Manual("on %s: git add %s && git commit -m 'Add git decapod'; or name the right branch: git config %s BRANCH", name, model.PolicyDir, env.ConfigBase))
	case len(found) == 0 && !base.CanProve():
		found = append(found, Found("no_gates", "%s at %s requires no gate, so nothing can be verified", model.ProofsFile, name).
			Manual("add a [[proof]] to %s, and get that onto %s", model.ProofsFile, name))
	}
	if e.Store.Remote() != nil && e.Misplaced(base.Policy) {
		found = append(found, Found(env.CodeStateElsewhere, "%s at %s keeps the state in another place than this clone does", model.PolicyFile, name).
			Manual("git decapod init; it follows the policy, or names the settings that are in its way"))
	}
	disk, err := e.RulesOnDisk()
	return append(append(found, From(err)...), unloadable(disk, "on disk", "")...)
}

func unloadable(rules env.Rules, where, then string) (found []Problem) {
	for _, problem := range slices.Concat(From(rules.BadProofs), From(rules.BadPolicy), From(rules.BadOverride)) {
		if problem.Message = where + ": " + problem.Message; then != "" {
			problem.Fix += "; " + then
		}
		found = append(found, problem)
	}
	return found
}
