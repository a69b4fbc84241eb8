package gitstore

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"git-decapod/model"
)

// Event is one operation in the state's history.
type Event struct {
	Commit  model.OID  `json:"commit"`
	At      time.Time  `json:"at"`
	Op      model.Text `json:"op"`
	Agent   model.Text `json:"agent"`
	Record  model.ID   `json:"record,omitempty"`
	Summary model.Text `json:"summary"`
}

// Trace returns the newest operations first. A limit of 0 is none.
func (s *Snapshot) Trace(ctx context.Context, limit int) ([]Event, error) {
	if _, err := s.root(ctx); err != nil || s.Commit == "" {
		return nil, err
	}
	// Putting commits in order reads all that are in range, so the range ends where it surely has enough.
	var end model.OID
	var err error
	if limit > 0 {
		if end, err = s.store.Resolve(ctx, string(s.Commit)+"~"+strconv.Itoa(min(limit, math.MaxInt32))); err != nil {
			return nil, err
		}
	}
	commits, err := s.store.Since(ctx, end, s.Commit, true)
	if err != nil {
		return nil, err
	}
	if slices.Reverse(commits); limit > 0 {
		commits = commits[:min(limit, len(commits))]
	}
	events := make([]Event, len(commits))
	for i, id := range commits {
		if events[i], err = s.store.event(ctx, id); err != nil {
			return nil, err
		}
	}
	return events, nil
}

func (s *Store) event(ctx context.Context, id model.OID) (Event, error) {
	commit, err := s.commit(ctx, id)
	if err != nil {
		return Event{}, err
	}
	subject, trailers, _ := strings.Cut(commit.Message, "\n")
	event := Event{Commit: id, At: commit.Committer.When.UTC()}
	for line := range strings.SplitSeq(trailers, "\n") {
		if op, ok := strings.CutPrefix(line, trailerOp); ok {
			event.Op = model.Text(op)
		} else if agent, ok := strings.CutPrefix(line, trailerAgent); ok {
			event.Agent = model.Text(agent)
		} else if record, ok := strings.CutPrefix(line, trailerRecord); ok && model.ID(record).Valid() {
			event.Record = model.ID(record)
		}
	}
	event.Summary = model.Text(strings.TrimPrefix(strings.TrimPrefix(subject, string(event.Op)), ": "))
	return event, nil
}
