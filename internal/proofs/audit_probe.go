package proofs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"git-decapod/gitstore"
	"git-decapod/internal/judge"
	"git-decapod/model"
	"git-decapod/workspaces/scratch"
)

// Finished runs are recorded this often, which is all that a kill can lose.
const recordEvery = 5 * time.Second

// prober tries the gates with each hunk undone. Only the gates run side by
// side: all else happens on one goroutine, as an Env requires.
type prober struct {
	*auditor
	state *gitstore.Snapshot
	pool  *scratch.Pool
	by    model.Actor

	running    int
	done       chan *probing
	due        <-chan time.Time
	unrecorded []*attempt
	unread     map[string]bool // files that are no gate's input
}

// probing is one gate with one hunk undone, and its place in the report.
type probing struct {
	attempt
	hunk          *model.AuditedHunk
	probe         *model.Probe
	flakyOnChange bool
	setupFailures []model.Run
	err           error
}

// probe fills in the report for the hunks, in the order given, until ctx ends.
func (a *auditor) probe(ctx context.Context, order []int) error {
	state, err := a.e.Store.Snapshot(ctx)
	if err != nil {
		return unlessStopped(ctx, err)
	}
	pool, trim, err := openPool(a.e)
	if err != nil {
		return err
	}
	defer trim()
	p := &prober{auditor: a, state: state, pool: pool, done: make(chan *probing), due: time.Tick(recordEvery), unread: map[string]bool{}}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for turn, i := range order {
		if err != nil || ctx.Err() != nil {
			break
		}
		err = p.try(ctx, &a.report.Hunks[i], fmt.Sprintf("hunk %d of %d", turn+1, len(order)))
	}
	for p.running > 0 {
		if err != nil {
			stop()
		}
		err = cmp.Or(err, p.wait(ctx))
	}
	return cmp.Or(err, p.record(ctx))
}

// try starts the runs that a hunk lacks, each as soon as there is room for it.
func (p *prober) try(ctx context.Context, hunk *model.AuditedHunk, progress string) error {
	wanted, err := p.plan(ctx, hunk)
	if err != nil {
		return unlessStopped(ctx, err)
	}
	for _, next := range wanted {
		for p.running >= cmp.Or(p.in.Jobs, runtime.NumCPU()) {
			if err := p.wait(ctx); err != nil {
				return err
			}
		}
		// Somebody who could not record the results hears so before the gates run, not after.
		if p.by.ID == "" {
			p.by, err = p.e.PrepareWrite(ctx)
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return unlessStopped(ctx, err)
		}
		next.id, next.label = p.e.NewID("run"), fmt.Sprintf("%s, %s without %s", progress, next.probe.Gate, hunk.Where())
		if err := next.openLog(p.e); err != nil {
			return err
		}
		p.running++
		go func() {
			next.err = next.run(ctx, p.e, p.pool)
			p.done <- next
		}()
	}
	return nil
}

// plan settles what is known of a hunk without running anything, and returns the rest.
func (p *prober) plan(ctx context.Context, hunk *model.AuditedHunk) (wanted []*probing, err error) {
	if p.unread[hunk.Path] {
		for i := range hunk.Probes {
			hunk.Probes[i].Reaction = model.Outside
		}
		return nil, nil
	}
	tree, err := p.undo(ctx, hunk.Hunk)
	if err != nil {
		return nil, err
	}
	for i, gate := range p.gates {
		next := &probing{hunk: hunk, probe: &hunk.Probes[i], flakyOnChange: model.Flaky(gate.Facts.Runs)}
		if err := p.lookUp(ctx, next, gate, tree); err != nil {
			return nil, err
		}
		known := next.Facts.Runs
		if len(known) == 0 {
			known = next.setupFailures
		}
		switch {
		case next.Facts.Key == gate.Facts.Key:
			next.probe.Reaction = model.Outside
		case next.Facts.Unknown != nil:
			next.probe.Reaction, next.probe.Reason = model.Inconclusive, next.Facts.Unknown.Error()
		case len(known) > 0 && !p.in.Force:
			next.probe.Cached = true
			p.settle(next, known)
		default:
			wanted = append(wanted, next)
		}
	}
	p.unread[hunk.Path] = !slices.ContainsFunc(hunk.Probes, func(probe model.Probe) bool { return probe.Reaction != model.Outside })
	return wanted, nil
}

func (p *prober) lookUp(ctx context.Context, next *probing, gate judge.Trial, tree model.OID) error {
	// Each gate keeps its own bench: one that the change adds has the change's setup.
	bench, err := gate.On(ctx, p.e, tree, model.WithoutHunk)
	if err != nil {
		return err
	}
	if next.Trial, err = bench.Try(ctx, p.e, gate.Facts.Gate); err != nil || next.Facts.Key == "" {
		return err
	}
	next.Work = gate.Work
	setup := judge.Trial{Facts: &model.GateFacts{Key: model.SetupFailureKey(next.Facts.Key)}}
	err = cmp.Or(next.Read(ctx, p.state), setup.Read(ctx, p.state))
	next.setupFailures = setup.Facts.Runs
	return err
}

// wait returns when a run has ended, or when those that had are recorded.
func (p *prober) wait(ctx context.Context) error {
	select {
	case <-p.due:
		return p.record(ctx)
	case over := <-p.done:
		p.running--
		if setup, failed := errors.AsType[*scratch.SetupError](over.err); failed {
			over.Facts = &model.GateFacts{Gate: over.Facts.Gate, Key: model.SetupFailureKey(over.Facts.Key), Runs: over.setupFailures}
			over.outcome = &scratch.Outcome{
				Status: model.RunFailed, Cause: model.CauseSetup, ExitCode: setup.Exit, Platform: runtime.GOOS + "/" + runtime.GOARCH}
		} else if over.err != nil {
			over.probe.Reason = "it was cut short"
			return unlessStopped(ctx, over.err)
		}
		p.report.Ran++
		p.unrecorded = append(p.unrecorded, &over.attempt)
		p.settle(over, append(slices.Clip(over.Facts.Runs), model.Run{ID: over.id, Key: over.Facts.Key, Result: over.outcome.Result}))
		return nil
	}
}

func (p *prober) settle(one *probing, runs []model.Run) {
	if one.probe.Read(runs, one.flakyOnChange); model.Flaky(runs) {
		p.report.Flaky = append(p.report.Flaky, FlakyKey{Gate: one.probe.Gate, Key: one.probe.Key, Hunk: one.hunk.Where()})
	}
}

// record keeps what has finished, even once ctx has ended.
func (p *prober) record(ctx context.Context) error {
	batch := p.unrecorded
	p.unrecorded = nil
	defer trimLogs(p.e)
	return record(context.WithoutCancel(ctx), p.e, p.c, batch, p.by)
}
