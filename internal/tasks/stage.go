package tasks

import "git-decapod/model"

// Stage is a task's status, told apart as far as a reader cares. Lists, graphs and the board all use these words.
type Stage string

// The stages.
const (
	StageReady    Stage = "ready"
	StageBlocked  Stage = "blocked"
	StageLapsed   Stage = "lapsed" // open again, as its lease ran out
	StageClaimed  Stage = "claimed"
	StageWaiting  Stage = "waiting" // for a person
	StageUnlanded Stage = "unlanded"
	StageLanded   Stage = "landed"
	StageDone     Stage = "done" // with no code to land
	StageArchived Stage = "archived"
)

// Stage derives the task's stage.
func (t Task) Stage() Stage {
	switch {
	case t.Status == model.StatusArchived:
		return StageArchived
	case t.Landed != nil:
		return StageLanded
	case t.State() == model.StateUnlanded:
		return StageUnlanded
	case t.Closed != nil:
		return StageDone
	case t.Claim != nil && t.Claim.Waiting != nil:
		return StageWaiting
	case t.Status == model.StatusClaimed:
		return StageClaimed
	case t.Claim != nil:
		return StageLapsed
	case len(t.BlockedBy) > 0:
		return StageBlocked
	}
	return StageReady
}
