package gitstore

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"git-decapod/internal/git"
	"git-decapod/model"
)

const (
	// maxRaces bounds the pushes lost to other clones. Each lost race is
	// another clone's win, so this is only reached in a crowd that never thins.
	maxRaces = 500
	// maxRefusals bounds the pushes that fail while the remote's state stands still.
	maxRefusals = 4
)

// Publish runs a transaction that the remote decides: its commit enters the
// local chain only once the remote has accepted it. With no remote it is Update.
func (s *Store) Publish(ctx context.Context, op Op, decide Decide) error {
	if s.remote == nil {
		return s.Update(ctx, op, decide)
	}
	p := &publisher{Store: s, op: op, decide: decide}
	return s.locked(ctx, remoteLock, func() error { return p.run(ctx) })
}

// publisher gets one decision, and all that is unpublished below it, onto the remote.
type publisher struct {
	*Store
	op     Op
	decide Decide // nil when there is only the state to exchange

	seen    model.OID // the newest published commit that this clone held when it began
	fetched bool      // the local state has what the remote had a moment ago
	sent    bool

	turn                turn
	lost                int           // races, so far
	pushTook, fetchTook time.Duration // the last time
}

// run pushes first and fetches only when it must. A push that the remote
// accepts as a fast-forward proves that there was nothing to fetch.
func (p *publisher) run(ctx context.Context) error {
	p.seen = p.recallMerged().newest
	var err error
	if p.turn, err = p.awaitTurn(ctx); err != nil {
		return err
	}
	for range maxRaces {
		done, err := p.attempt(ctx)
		if p.sent {
			p.countPush(p.turn, p.lost > 0, p.pushTook)
		}
		if done || err != nil {
			return err
		}
	}
	return model.ExitConflict.Errorf("remote_busy", "lost %d races in a row for the state on %s", maxRaces, p.remote.Name).
		WithFix("run the command again")
}

// attempt decides once. It is not done when the remote turns out to have moved.
func (p *publisher) attempt(ctx context.Context) (done bool, err error) {
	var d *draft
	var commit, known, notes model.OID
	var refusal error
	err = p.writing(ctx, func(tip model.OID) (err error) {
		if known, err = p.Published(ctx); err != nil {
			return err
		}
		if commit = tip; p.decide != nil {
			d, commit, refusal = p.propose(ctx, tip, p.op, p.decide)
		}
		notes = p.unpublishedNotes(ctx, tip)
		return nil
	})
	if err != nil {
		return false, err
	}
	// Neither "no" nor "nothing to do" is final until it rests on the remote's own state.
	if !p.fetched && (refusal != nil || commit == known) {
		_, err = p.fetch(ctx)
		p.fetched = true
		return false, err
	}
	if refusal != nil || commit == known && notes == "" {
		return true, refusal
	}
	decided := d != nil
	if !decided {
		d = p.newDraft()
	}
	err = d.write(ctx, func() (err error) {
		if done, err = p.deliver(ctx, known, commit, notes, decided); !done || err != nil {
			return err
		}
		// The remote has it, so an interrupt must not hide that.
		return p.adopt(context.WithoutCancel(ctx), commit)
	})
	return done, err
}

// adopt brings a commit that the remote has accepted into the local chain.
func (s *Store) adopt(ctx context.Context, commit model.OID) error {
	return s.writing(ctx, func(tip model.OID) error {
		if tip == commit {
			s.rememberMerged(merged{local: commit, fetched: commit, newest: commit})
			return nil
		}
		_, err := s.integrate(ctx, tip, commit)
		return err
	})
}

// deliver pushes a commit until the remote has it, or has moved on without it.
//
// A push that fails may only have lost its answer, so the remote is asked
// what it holds. While that stands still the same commit is pushed again: a
// new decision could otherwise be published beside a late first one.
func (p *publisher) deliver(ctx context.Context, known, commit, notes model.OID, decided bool) (bool, error) {
	for refusals := 1; ; refusals++ {
		began := time.Now()
		answer, failure := p.push(ctx, commit, notes)
		if p.pushTook = time.Since(began); answer.Accepted() {
			p.noticeRewind(ctx, answer)
			p.sent = p.sent || answer.Flag != '='
			// The remote has it whatever becomes of the tracking ref, which a fetch beside us may be moving.
			_ = p.trackRef(ctx, p.remote.tracking, commit)
			return true, nil
		}
		if errors.Is(failure, context.Canceled) {
			return false, failure
		}
		// The wait comes before the fetch, or the next push would be lost before it starts.
		if refusals == 1 {
			if err := p.turn.backOff(ctx, p.lost+1, p.pushTook+cmp.Or(p.fetchTook, 2*p.pushTook)); err != nil {
				return false, err
			}
		}
		began = time.Now()
		current, err := p.fetch(ctx)
		p.fetchTook = time.Since(began)
		if err != nil && answer.Ref != "" {
			// The remote has just answered, and a fetch can trip over packing on either side.
			current, err = p.fetch(ctx)
		}
		if err != nil {
			return false, err
		}
		p.fetched = true
		// Without a decision of ours to find there, a remote that is ahead is only news.
		if held, err := p.Holds(ctx, current, commit); err != nil || held && (decided || current == commit) {
			p.sent = held && commit != known
			return held, err
		}
		if current != known {
			p.lost++
			return false, nil
		}
		if refusals == maxRefusals {
			return false, p.refused(ctx, answer, failure)
		}
		if err := pause(ctx, min(p.pushTook+p.fetchTook, maxGap)); err != nil {
			return false, err
		}
	}
}

// push skips the user's hooks: they are for code, and ours would start another push.
func (s *Store) push(ctx context.Context, commit, notes model.OID) (git.PushedRef, error) {
	if err := s.repo.CheckVersion(); err != nil {
		return git.PushedRef{}, err
	}
	refspecs := []string{string(commit) + ":" + s.remote.Ref}
	if notes != "" {
		refspecs = append(refspecs, string(notes)+":"+NotesRef)
	}
	options := []string{"--no-verify", "--no-signed", "--no-atomic", "--no-recurse-submodules"}
	bounded, cancel, cmd := s.Online(ctx, s.remote.Name, s.repo.Push(s.remote.Name, options, refspecs...))
	defer cancel()
	answers, err := cmd.Pushed(bounded)
	if answers[NotesRef].Accepted() {
		_ = s.trackRef(ctx, s.remote.notesTracking(), notes)
	}
	return answers[s.remote.Ref], err
}

// trackRef does what git's push does by itself wherever our refspecs are configured.
func (s *Store) trackRef(ctx context.Context, ref string, commit model.OID) error {
	old, err := s.Resolve(ctx, ref)
	if err != nil || old == commit {
		return err
	}
	if held, _ := s.Holds(ctx, old, commit); held {
		return nil
	}
	if err := s.moveRef(ctx, ref, old, commit, "push"); !errors.Is(err, errLostRace) {
		return err
	}
	return nil
}

// noticeRewind tells when an accepted push found less on the remote than had been seen there.
func (p *publisher) noticeRewind(ctx context.Context, answer git.PushedRef) {
	seen := p.seen
	if seen == "" || answer.Flag == '=' {
		return
	}
	old, _, _ := strings.Cut(answer.Summary, "..")
	if answer.Flag == ' ' {
		if strings.HasPrefix(string(seen), old) {
			return
		}
		found, _ := p.Resolve(ctx, old)
		if held, err := p.Holds(ctx, found, seen); held || err != nil {
			return
		}
	}
	p.warnf("the state on %s had been rewound or deleted; this clone's history is published there again", p.remote.Name)
}
