package flow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"git-decapod/gitstore"
	"git-decapod/internal/approvals"
	"git-decapod/internal/conflicts"
	"git-decapod/internal/env"
	"git-decapod/internal/tasks"
	"git-decapod/model"
)

const (
	// maxDiffs is how many files' changes one need shows. approve shows them all.
	maxDiffs = 20
	// looseLoopAge is how long a loop counts when its actor holds no task.
	looseLoopAge = time.Hour
)

// NeedKind says why a person is needed.
type NeedKind string

// The kinds, beside those of a wait.
const (
	NeedConflict NeedKind = "conflict"
	NeedLoop     NeedKind = "loop"
	NeedLapsed   NeedKind = "lapsed"
)

// Needs is what waits for a person: the first few of each kind, and how many there are.
type Needs struct {
	Items  []Need           `json:"items"`
	Counts map[NeedKind]int `json:"counts"`
}

// Need is one thing that waits for a person.
type Need struct {
	Kind      NeedKind   `json:"kind"`
	ID        string     `json:"id"`
	Task      model.ID   `json:"task,omitempty"`
	Title     model.Text `json:"title"`
	Who       string     `json:"who,omitempty"`
	At        time.Time  `json:"at"`
	Reason    model.Text `json:"reason,omitempty"`
	Evidence  []string   `json:"evidence,omitempty"`
	Diffs     []FileDiff `json:"diffs,omitempty"`
	MoreDiffs int        `json:"more_diffs,omitempty"`
	Commands  []Command  `json:"commands"`
}

// FileDiff is a change, under a heading.
type FileDiff struct {
	Path string `json:"path"`
	Diff string `json:"diff"`
}

// Command is a command line, and what it is for.
type Command struct {
	For  string `json:"for"`
	Line string `json:"line"`
}

func (n *Need) offer(purpose, format string, args ...any) {
	n.Commands = append(n.Commands, Command{purpose, fmt.Sprintf(format, args...)})
}

// add counts a need, and makes it only if there is room to show it.
func (n *Needs) add(kind NeedKind, build func() Need) {
	if n.Counts[kind]++; n.Counts[kind] <= boardNeeds {
		need := build()
		need.Kind = kind
		n.Items = append(n.Items, need)
	}
}

func needs(ctx context.Context, e *env.Env, state *gitstore.Snapshot, held []Card) Needs {
	n := Needs{Items: []Need{}, Counts: map[NeedKind]int{}}
	for _, card := range held {
		switch card.Stage {
		case tasks.StageWaiting:
			kind := model.WaitEscalation
			if card.task.Claim.Waiting.For == model.WaitApproval {
				kind = model.WaitApproval
			}
			n.add(NeedKind(kind), func() Need { return waitNeed(ctx, e, state, card) })
		case tasks.StageLapsed:
			n.add(NeedLapsed, func() Need { return lapsedNeed(card) })
		case tasks.StageClaimed:
			if loop := loopOf(e, card.task.Claim.Holder, card.ID); loop != nil {
				n.add(NeedLoop, func() Need { return loopNeed(needOf(card), loop) })
			}
		}
	}
	for _, last := range e.LastAttestations(e.Now().Add(-looseLoopAge)) {
		holds := func(card Card) bool { return card.task.Claim.HeldBy(last.By) }
		if loop := loopOf(e, last.By, ""); loop != nil && last.Task == "" && !slices.ContainsFunc(held, holds) {
			n.add(NeedLoop, func() Need {
				return loopNeed(Need{ID: last.By.ID, Title: "Work outside any task", Who: last.By.ID}, loop)
			})
		}
	}
	open, err := conflicts.List(ctx, e, conflicts.ListInput{})
	e.WarnOf("cannot list the conflicts", err)
	for _, c := range open {
		n.add(NeedConflict, func() Need { return conflictNeed(ctx, e, state, c) })
	}
	return n
}

func needOf(card Card) Need {
	return Need{ID: string(card.ID), Task: card.ID, Title: card.Title, Who: card.Who, At: card.At}
}

func waitNeed(ctx context.Context, e *env.Env, state *gitstore.Snapshot, card Card) Need {
	need, wait, id := needOf(card), card.task.Claim.Waiting, card.ID.Short()
	for _, evidence := range wait.Evidence {
		need.Evidence = append(need.Evidence, string(evidence))
	}
	if wait.For != model.WaitApproval {
		need.Reason = wait.Reason
		need.offer("Answer", "%s", tasks.ReplyCommand(card.ID, "ANSWER"))
		need.offer("Take it back", "git decapod todo release %s", id)
	}
	var open []model.Finding
	switch proof := proofOf(ctx, e, state, card.task, false); {
	case proof.Unit != nil:
		open = approvals.Open(proof.Unit.Verdict)
		if wait.For == model.WaitApproval {
			// The branch may have moved since it asked, and approve will show it as it is now.
			need.Evidence = proof.Unit.Objections()
		}
	case wait.For == model.WaitApproval:
		need.Reason = model.Text("Its diff cannot be shown: " + cmp.Or(proof.Unknown, "it has no branch") + ".")
	}
	if wait.For == model.WaitApproval || len(open) > 0 {
		need.offer("Approve", "%s", tasks.ApproveCommand(card.ID))
	}
	if wait.For == model.WaitApproval {
		need.offer("Send it back", "%s", tasks.ReplyCommand(card.ID, "WHAT TO CHANGE"))
	}
	need.showFiles(ctx, e, open)
	return need
}

func (n *Need) showFiles(ctx context.Context, e *env.Env, findings []model.Finding) {
	files := approvals.Files(findings)
	n.MoreDiffs = max(0, len(files)-maxDiffs)
	for _, file := range files[:len(files)-n.MoreDiffs] {
		diff, err := approvals.Diff(ctx, e, file)
		if err != nil {
			diff = "(" + err.Error() + ")"
		}
		n.Diffs = append(n.Diffs, FileDiff{file.Path, diff})
	}
}

func lapsedNeed(card Card) Need {
	need := needOf(card)
	need.Reason = "Its lease ran out with the task unfinished, so anybody may take it."
	need.offer("Take it over", "git decapod start %s", card.ID.Short())
	need.offer("Release it", "git decapod todo release %s", card.ID.Short())
	return need
}

func loopNeed(need Need, loop *model.Loop) Need {
	need.Reason, need.At = "It is going in circles, with no progress between attempts.", time.Time{}
	for _, repeat := range loop.Evidence {
		need.Evidence = append(need.Evidence, repeat.Message)
		if last := repeat.At[len(repeat.At)-1]; last.After(need.At) {
			need.At = last
		}
	}
	need.offer("Look", "%s", loop.WaysOut[0])
	if need.Task != "" {
		need.offer("Advise", "git decapod todo comment %s 'ADVICE'", need.Task.Short())
	}
	return need
}

func conflictNeed(ctx context.Context, e *env.Env, state *gitstore.Snapshot, c conflicts.Conflict) Need {
	need, id := Need{ID: string(c.ID), Title: c.Record, At: c.At}, c.ID.Short()
	if c.Subject != "" {
		if task, _ := state.Task(ctx, c.Subject); task != nil {
			need.Task, need.Title = task.ID, task.Title
		}
	}
	what := "the whole record"
	if c.Field != "" {
		what = "its " + string(c.Field)
	}
	need.Reason = model.Text(fmt.Sprintf("Two clones disagreed on %s (%s). The kept value stands for now.", what, strings.ReplaceAll(string(c.Cause), "_", " ")))
	need.offer("Keep it", "git decapod conflict resolve %s --take %s", id, model.TakeKept)
	detail, err := conflicts.Show(ctx, e, conflicts.Ref{ID: need.ID})
	if e.WarnOf("cannot show conflict "+id, err); err != nil {
		return need
	}
	need.Diffs = []FileDiff{{"From the kept value to the other", detail.Diff}}
	if detail.Instead != "" {
		need.offer("Take the other", "%s", detail.Instead)
	} else {
		need.offer("Take the other", "git decapod conflict resolve %s --take %s", id, model.TakeOther)
	}
	return need
}
