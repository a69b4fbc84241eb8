package gitstore

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"

	"git-decapod/model"
)

// noteOutcomes stages those of an event's outcomes that are news, each after the newest of its name.
func (tx *Tx) noteOutcomes(ctx context.Context, outcomes []model.Outcome) error {
	if len(outcomes) == 0 {
		return nil
	}
	known, err := tx.outcomesOfTask(ctx, outcomes[0].Task)
	if err != nil {
		return err
	}
	// The index does not see what this transaction has staged.
	staged := map[string]int64{}
	for _, outcome := range outcomes {
		if !outcome.News(known) {
			continue
		}
		newest, err := tx.newestOutcomes(ctx, outcome.Agent, 1)
		if err != nil {
			return err
		}
		outcome.Follow(staged[outcome.Agent])
		if len(newest) > 0 && newest[0].Sequence >= outcome.Sequence {
			outcome.Follow(newest[0].Sequence)
		}
		staged[outcome.Agent] = outcome.Sequence
		if err := tx.Put(&outcome); err != nil {
			return err
		}
	}
	return nil
}

func (s *Snapshot) outcomesOfTask(ctx context.Context, task model.ID) ([]model.Outcome, error) {
	return s.Find[model.Outcome](ctx, model.KindOutcome, Query{Owner: task})
}

func (s *Snapshot) newestOutcomes(ctx context.Context, name string, limit int) ([]model.Outcome, error) {
	return s.Find[model.Outcome](ctx, model.KindOutcome, Query{States: []string{model.OutcomesDir(name)}, Newest: true, Limit: limit})
}

// TrackRecord returns up to limit of an agent's outcomes, the newest first. It
// starts with what has no place in the order: lapses that no transition has met
// yet, and unreadable records, which may have been failures.
func (s *Snapshot) TrackRecord(ctx context.Context, name string, limit int, now time.Time) ([]model.Outcome, error) {
	record := []model.Outcome{}
	if s.Commit == "" {
		return record, nil
	}
	lapses, err := s.unrecordedLapses(ctx, name, now)
	if err != nil {
		return nil, err
	}
	problems, err := s.Problems(ctx, model.KindOutcome)
	if err != nil {
		return nil, err
	}
	for _, problem := range problems {
		if strings.HasPrefix(problem.Path, model.OutcomesDir(name)+"/") {
			record = append(record, model.Outcome{Agent: name, Kind: model.OutcomeUnreadable})
		}
	}
	stored, err := s.newestOutcomes(ctx, name, limit)
	record = append(append(record, lapses...), stored...)
	return record[:min(len(record), limit)], err
}

func (s *Snapshot) unrecordedLapses(ctx context.Context, name string, now time.Time) ([]model.Outcome, error) {
	var st statement
	st.add(`SELECT r.json FROM records r INDEXED BY by_rank`)
	st.where(model.KindClaim, Query{Links: []model.Link{{Name: model.LinkHolder, Value: name}}})
	st.add(`AND r.rank <= ?`, model.LeaseRank(now))
	st.finish(Query{Newest: true})
	claims, err := s.collect(ctx, &st, scanRecord[model.Claim])
	var lapses []model.Outcome
	for _, claim := range claims {
		known, err := s.outcomesOfTask(ctx, claim.Task)
		if err != nil {
			return nil, err
		}
		lapses = append(lapses, slices.DeleteFunc(claim.Lapse(now), func(lapse model.Outcome) bool { return !lapse.News(known) })...)
	}
	return lapses, err
}

// AgentsAtWork returns the names that have an outcome or hold a claim, in no order and perhaps twice.
func (s *Snapshot) AgentsAtWork(ctx context.Context) ([]string, error) {
	var st statement
	st.add(`SELECT DISTINCT state FROM records INDEXED BY by_state WHERE kind = ? AND state <> ?`, string(model.KindOutcome), stateBad)
	names, err := s.collect(ctx, &st, func(rows *sql.Rows, name *string) error {
		err := rows.Scan(name)
		*name = strings.TrimPrefix(*name, model.OutcomesDir(""))
		return err
	})
	if err != nil {
		return nil, err
	}
	claims, err := s.Find[model.Claim](ctx, model.KindClaim, Query{})
	for _, claim := range claims {
		if !claim.Holder.Person {
			names = append(names, claim.Holder.Name())
		}
	}
	return names, err
}

// Handshake returns an agent's handshake, or nil. An unreadable one is none, so that a new one replaces it.
func (s *Snapshot) Handshake(ctx context.Context, name string) (*model.Handshake, error) {
	handshake, err := s.Get[model.Handshake](ctx, model.KindHandshake.PathOf(model.HandshakeID(name)))
	if model.HasCode(err, CodeBadRecord) {
		return nil, nil
	}
	return handshake, err
}

// falseLapse reports whether a file that only this clone has is a lapse that it
// noted from a stale view: the remote shows that the holder had acted in time.
func (m *merger) falseLapse(ctx context.Context, file model.FileChange) bool {
	if model.KindOf(file.Path) != model.KindOutcome || file.Old.ID != "" {
		return false
	}
	outcome, _ := m.sides.Local.Get[model.Outcome](ctx, file.Path)
	if outcome == nil {
		return false
	}
	isIt := func(side *Snapshot) (bool, error) {
		claim, err := side.Claim(ctx, outcome.Task)
		return slices.ContainsFunc(claim.Lapse(outcome.At), func(lapse model.Outcome) bool { return lapse.ID == outcome.ID }), err
	}
	seen, _ := isIt(m.sides.Base)
	stands, err := isIt(m.sides.Published)
	return seen && !stands && err == nil
}
