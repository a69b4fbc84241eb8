//go:build unix

package stress_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"git-decapod/gitstore"
	"git-decapod/model"
)

// edit is one acknowledged change to one fact about a task.
type edit struct {
	task          model.ID
	fact          string
	before, after string // empty for absent
	commit        model.OID
	online        bool // the remote decided it
}

// facts flattens a task, with its claim and comments. Each member of a set is a fact of its own.
func (m *team) facts(state *gitstore.Snapshot, id model.ID) map[string]string {
	ticket, err := state.Ticket(m.t.Context(), id)
	if model.HasCode(err, gitstore.CodeNotFound) {
		return nil
	}
	comments, unread := state.Comments(m.t.Context(), id)
	check(m.t, errors.Join(err, unread))
	task := ticket.Task
	facts := map[string]string{"title": string(task.Title), "description": string(task.Description), "priority": fmt.Sprint(task.Priority), "parent": string(task.Parent)}
	for _, tag := range task.Tags {
		facts["tags "+string(tag)] = string(tag)
	}
	for _, other := range task.DependsOn {
		facts["depends_on "+string(other)] = string(other)
	}
	for _, comment := range comments {
		facts["comment "+string(comment.ID)] = string(comment.Text)
	}
	if task.Closed != nil {
		facts["closed"] = string(task.Closed.Reason)
	}
	if ticket.Claim != nil {
		facts["claim"] = ticket.Claim.Nonce
	}
	return facts
}

// write runs an operation on a task and, if it is acknowledged, notes what it changed.
func (m *team) write(p *peer, online bool, id model.ID, decide gitstore.Decide) {
	ctx, run := m.t.Context(), p.Update
	if online {
		run = p.Publish
	}
	var refusal error
	var from model.OID
	err := run(ctx, gitstore.Op{Name: "step", By: p.by.Actor}, func(tx *gitstore.Tx) error {
		from, refusal = tx.Commit, decide(tx)
		return refusal
	})
	if online && p.cut {
		if !model.HasCode(err, gitstore.CodeUnreachable) {
			m.t.Fatalf("a clone that is cut off got %v", err)
		}
		return
	}
	if known, _ := errors.AsType[*model.Error](refusal); known != nil && known.Exit != model.ExitFailed && errors.Is(err, refusal) {
		return
	}
	check(m.t, err)
	state, err := p.Snapshot(ctx)
	check(m.t, err)
	before, after := m.facts(p.At(from), id), m.facts(state, id)
	all := map[string]string{}
	maps.Copy(all, before)
	maps.Copy(all, after)
	for _, fact := range slices.Sorted(maps.Keys(all)) {
		if before[fact] != after[fact] {
			m.edits = append(m.edits, edit{id, fact, before[fact], after[fact], state.Commit, online})
			m.t.Logf("%#v: %+v", p, m.edits[len(m.edits)-1])
		}
	}
}

// judge checks the state that the clones have come to.
func (m *team) judge() {
	ctx, published := m.t.Context(), model.OID(m.remote.Git("rev-parse", gitstore.StateRef))
	var state *gitstore.Snapshot
	for _, p := range m.peers {
		var err error
		if state, err = p.Snapshot(ctx); err != nil || state.Commit != published {
			m.t.Fatalf("%#v is not at the remote's %s: %+v, %v", p, published, state, err)
		}
	}
	conflicts, err := state.Find[model.Conflict](ctx, model.KindConflict, gitstore.Query{})
	check(m.t, err)
	final := map[model.ID]map[string]string{}
	for _, id := range m.tasks {
		if final[id] = m.facts(state, id); final[id]["closed"] != "" && final[id]["claim"] != "" {
			m.t.Fatalf("%s has ended and is still held", id)
		}
	}
	for _, id := range m.tasks {
		for _, link := range []string{"parent", "depends_on"} {
			if reaches(final, link, id, id, len(m.tasks)) {
				m.t.Fatalf("%s is in a cycle of %s: %v", id, link, final)
			}
		}
	}
	for _, e := range m.edits {
		m.totals.edits++
		switch {
		// A claim that was ended stays ended, whoever has taken the task since.
		case final[e.task][e.fact] == e.after, e.fact == "claim" && e.after == "" && final[e.task][e.fact] != e.before:
			m.totals.inState++
		case slices.ContainsFunc(m.edits, func(later edit) bool { return m.supersedes(later, e) }):
			m.totals.superseded++
		case slices.ContainsFunc(conflicts, e.keptBy) && !e.online:
			// What the remote has decided, such as who holds a task, never gives way.
			m.totals.inConflict++
		default:
			m.t.Fatalf("lost: %+v\nthe task: %v\nconflicts: %+v", e, final[e.task], conflicts)
		}
	}
	fsck(m.remote)
}

func reaches(tasks map[model.ID]map[string]string, link string, from, to model.ID, steps int) bool {
	for fact, value := range tasks[from] {
		next := model.ID(value)
		if steps > 0 && strings.HasPrefix(fact, link) && (next == to || reaches(tasks, link, next, to, steps-1)) {
			return true
		}
	}
	return false
}

// supersedes reports whether an edit saw the value that e wrote and changed it, without e knowing of that.
func (m *team) supersedes(later, e edit) bool {
	if later.task != e.task || later.fact != e.fact || later.before != e.after {
		return false
	}
	known, err := m.peers[0].Holds(m.t.Context(), e.commit, later.commit)
	check(m.t, err)
	return !known
}

// keptBy reports whether a conflict holds the edit's value as the one that gave way.
func (e edit) keptBy(c model.Conflict) bool {
	field, _, _ := strings.Cut(e.fact, " ")
	if field == "claim" {
		field = ""
	}
	if c.Subject != e.task || string(c.Field) != field {
		return false
	}
	var record struct{ Nonce, Reason string }
	var set []string
	var value string
	switch other := []byte(c.Other); {
	case len(other) == 0:
	case yaml.Unmarshal(other, &record) == nil:
		value = record.Nonce + record.Reason
	case yaml.Unmarshal(other, &set) == nil:
		return slices.Contains(set, e.after)
	case yaml.Unmarshal(other, &value) != nil:
		return false
	}
	return value == e.after
}
