package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"git-decapod/gitstore"
	"git-decapod/model"
)

const (
	addedDelay = 50 * time.Millisecond
	// claimsPerSecond sets the stock of ready tasks. A fleet that is faster runs out, and fails.
	claimsPerSecond = 100
)

// member is one clone of a fleet, with what it did in one measurement.
type member struct {
	place
	email  string
	ids    []string
	times  []time.Duration
	inTime int // the claims that ended while all were still claiming
	gaveUp int
}

// printFleets has clones of the smallest store claim as fast as they can through its remote.
func printFleets(ctx context.Context, o options, worlds []*world) error {
	w := worlds[0]
	fleet := make([]member, slices.Max(o.fleets))
	err := together(len(fleet), func(i int) error {
		m := &fleet[i]
		m.place, m.email = w.at(fmt.Sprint("member-", i)), fmt.Sprintf("dev%d@example.com", i)
		if err := w.join(ctx, w.remote, m.place, w.clone); err != nil {
			return err
		}
		_, err := m.git(ctx, "config user.email "+m.email)
		return err
	})
	if err != nil {
		return err
	}
	printHeader("Clones", "Added delay", "Claims a second", "Until the last ends", "Median ms", "Slowest ms", "Claims", "Gave up")
	stock := 0
	for _, delay := range []time.Duration{0, addedDelay} {
		for _, size := range o.fleets {
			wanted := max(stock, size+int(o.claiming.Seconds()*claimsPerSecond))
			if err := w.muster(ctx, fleet[:size], wanted-stock, delay); err != nil {
				return err
			}
			claims, err := w.race(ctx, slices.Clone(fleet[:size]), o.claiming, delay)
			if err != nil {
				return fmt.Errorf("%d clones: %w", size, err)
			}
			stock = wanted - claims
		}
	}
	return nil
}

// muster adds tasks, brings every member up to date, and only then delays its connections.
func (w *world) muster(ctx context.Context, fleet []member, tasks int, delay time.Duration) error {
	settings, err := delayed(delay)
	if err != nil {
		return err
	}
	if err := w.supply(ctx, w.clone, tasks); err != nil {
		return err
	}
	if _, err := w.clone.git(ctx, "decapod sync"); err != nil {
		return err
	}
	return together(len(fleet), func(i int) error {
		_, err := fleet[i].git(ctx, "decapod sync", "decapod todo ready --limit 1")
		for key, value := range settings {
			if err == nil {
				_, _, err = fleet[i].command("git", "config", key, value).run(ctx)
			}
		}
		return err
	})
}

// race prints one row, and returns how many tasks were claimed.
func (w *world) race(ctx context.Context, fleet []member, length, delay time.Duration) (int, error) {
	before, err := w.holders(ctx)
	if err != nil {
		return 0, err
	}
	began := time.Now()
	if err := together(len(fleet), func(i int) error { return fleet[i].claimUntil(ctx, began.Add(length)) }); err != nil {
		return 0, err
	}
	took := time.Since(began)
	after, err := w.holders(ctx)
	if err != nil {
		return 0, err
	}
	var all member
	for _, m := range fleet {
		for _, id := range m.ids {
			if path := model.KindClaim.PathOf(model.ID(id)); before[path] != "" || after[path] != m.email {
				return 0, fmt.Errorf("%s was told that it holds %s, which the remote gives to %q", m.email, id, after[path])
			}
		}
		all.ids, all.times = append(all.ids, m.ids...), append(all.times, m.times...)
		all.inTime, all.gaveUp = all.inTime+m.inTime, all.gaveUp+m.gaveUp
	}
	if err := errors.Join(distinct(all.ids), counted(len(after)-len(before), len(all.ids))); err != nil {
		return 0, err
	}
	// A push takes two round trips.
	if len(all.ids) == 0 || slices.Min(all.times) < 2*delay {
		return 0, errors.New("nothing was claimed, or a claim went round the delay")
	}
	printRow(fmt.Sprint(len(fleet)), fmt.Sprint(delay.Milliseconds(), " ms"),
		figure(float64(all.inTime)/length.Seconds()), figure(float64(len(all.ids))/took.Seconds()),
		figure(median(all.times)), fmt.Sprint(slices.Max(all.times).Milliseconds()), fmt.Sprint(len(all.ids)), fmt.Sprint(all.gaveUp))
	return len(all.ids), nil
}

func (m *member) claimUntil(ctx context.Context, end time.Time) error {
	for more := true; more; more = time.Now().Before(end) {
		out, took, err := m.decapod("todo", "claim", "--quiet").run(ctx)
		var exit *exec.ExitError
		switch {
		case err == nil:
			m.ids, m.times = append(m.ids, strings.TrimSpace(out)), append(m.times, took)
			if time.Now().Before(end) {
				m.inTime++
			}
		case errors.As(err, &exit) && exit.ExitCode() == int(model.ExitConflict):
			m.gaveUp++
		default:
			return err
		}
	}
	return nil
}

// holders gives the holder in each claim on the remote, by its path, as plain git reads it.
func (w *world) holders(ctx context.Context) (map[string]string, error) {
	out, err := w.remote.git(ctx, "grep ^holder: "+gitstore.StateRef+" -- "+string(model.KindClaim))
	holders := map[string]string{}
	for line := range strings.SplitSeq(out, "\n") {
		path, holder, _ := strings.Cut(strings.TrimPrefix(line, gitstore.StateRef+":"), ":holder: ")
		holders[path] = holder
	}
	return holders, err
}
