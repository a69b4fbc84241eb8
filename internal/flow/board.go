package flow

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"git-decapod/gitstore"
	"git-decapod/internal/agents"
	"git-decapod/internal/env"
	"git-decapod/internal/judge"
	"git-decapod/internal/knowledge"
	"git-decapod/internal/obligations"
	"git-decapod/internal/tasks"
	"git-decapod/internal/text"
	"git-decapod/model"
)

const (
	// boardBeat is how often the board is read again when no ref has moved: leases lapse, passes age, and branches grow.
	boardBeat = 20 * time.Second
	// boardNeeds is how many needs of each kind the first page shows.
	boardNeeds = 50
	// boardBeside is how many rows each list beside them has.
	boardBeside = 8
)

// Watch makes an Env that stays off the network and leaves the state as it is, as the board's operations need.
func Watch(e *env.Env) {
	e.Offline, e.AsPerson = true, true
	e.Store.Watch()
}

// PrepareBoard fails where there is nothing to show. In a fresh clone it fetches the state, as any first command does.
func PrepareBoard(ctx context.Context, e *env.Env) error {
	state, err := e.Store.Stored(ctx)
	if err == nil && state.Commit == "" {
		state, err = e.State(ctx)
	}
	if err != nil {
		return err
	}
	return state.CheckFormat(ctx)
}

// BoardVersion changes when what the board shows may have. It reads no record.
func BoardVersion(ctx context.Context, e *env.Env) string {
	// What fails here fails again, and is reported, where it is shown.
	state, _ := e.Store.Stored(ctx)
	fetched, _ := e.Store.Published(ctx)
	base, _ := e.Base(ctx)
	return model.Digest(string(state.Commit), string(fetched), string(base.Commit), e.JournalStamp(), e.Now().Truncate(boardBeat).String())
}

// Board is what the person in charge sees first.
type Board struct {
	Project  string              `json:"project"`
	At       time.Time           `json:"at"`
	Stages   map[tasks.Stage]int `json:"stages"` // the landed are counted among the done
	Needs    Needs               `json:"needs"`
	Moving   []Card              `json:"moving,omitempty"`
	Unlanded []Card              `json:"unlanded,omitempty"`
	Health   obligations.Health  `json:"health"`
	Recent   []gitstore.Event    `json:"recent"`
}

// ShowBoard gathers the first page. A part that cannot be read is a warning, so that the rest is still seen.
func ShowBoard(ctx context.Context, e *env.Env) (b Board, err error) {
	state, err := judge.Current(ctx, e)
	if err != nil {
		return b, err
	}
	held, err := heldCards(ctx, e, state)
	if err != nil {
		return b, err
	}
	b = Board{Project: projectName(e), At: e.Now(), Needs: needs(ctx, e, state, held)}
	if b.Stages, err = countStages(ctx, e, state, held); err != nil {
		return b, err
	}
	for _, card := range held {
		if card.Stage == tasks.StageClaimed && len(b.Moving) < boardBeside {
			b.Moving = append(b.Moving, card)
		}
	}
	unlanded := gitstore.Query{States: []string{model.StateUnlanded}, Limit: boardBeside}
	if b.Unlanded, err = findCards(ctx, e, state, gitstore.TaskQuery{Query: unlanded}); err != nil {
		return b, err
	}
	b.Health, err = obligations.CheckHealth(ctx, e, struct{}{})
	e.WarnOf("cannot tell how the gates stand", err)
	b.Recent, err = state.Trace(ctx, boardBeside)
	e.WarnOf("cannot read the history", err)
	return b, warnOfGaps(ctx, e, state)
}

// projectName goes by the clone, since a workspace is named after its task.
func projectName(e *env.Env) string {
	dir := e.Repo.CommonDir
	if filepath.Base(dir) == ".git" {
		dir = filepath.Dir(dir)
	}
	return strings.TrimSuffix(filepath.Base(dir), ".git")
}

func warnOfGaps(ctx context.Context, e *env.Env, state *gitstore.Snapshot) error {
	if fetched, err := e.Store.Unmerged(ctx); fetched != "" || err != nil {
		e.Warnf("a fetch has brought operations that are not merged, and the board does not show them (git decapod sync)")
	}
	problems, err := state.Problems(ctx, model.RecordKinds()...)
	if len(problems) > 0 {
		e.Warnf("%s, such as %s (git decapod doctor)", text.Count(len(problems), "unreadable record"), problems[0].Path)
	}
	return err
}

// BoardAgents returns every agent's profile with its outcomes.
func BoardAgents(ctx context.Context, e *env.Env) ([]agents.Profile, error) {
	profiles, err := agents.List(ctx, e, struct{}{})
	for i := 0; i < len(profiles) && err == nil; i++ {
		if profiles[i].Outcomes > 0 {
			profiles[i], err = agents.Show(ctx, e, agents.ShowInput{Name: profiles[i].Agent})
		}
	}
	return profiles, err
}

// Decisions is every decision, and all other knowledge that has an edge.
type Decisions struct {
	Nodes []Known      `json:"nodes"`
	Edges []model.Edge `json:"edges"`
}

// Known is a node as the board shows it.
type Known struct {
	knowledge.Label
	Body  model.Text `json:"body,omitempty"`
	Stale bool       `json:"stale,omitempty"`
}

// BoardDecisions returns the decision graph, the newest node first.
func BoardDecisions(ctx context.Context, e *env.Env) (d Decisions, err error) {
	nodes, err := knowledge.List(ctx, e, knowledge.ListInput{All: true})
	joined := map[model.ID]bool{}
	for _, node := range nodes {
		for _, edge := range node.Edges() {
			d.Edges, joined[edge.From], joined[edge.To] = append(d.Edges, edge), true, true
		}
	}
	for _, node := range nodes {
		if joined[node.ID] || node.Type == model.NodeDecision {
			d.Nodes = append(d.Nodes, Known{Label: knowledge.LabelOf(node.Node), Body: node.Body, Stale: node.Stale})
		}
	}
	return d, err
}
