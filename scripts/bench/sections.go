package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// section is one table.
type section struct {
	name, title string
	print       func(ctx context.Context, o options, worlds []*world) error
}

// sections run in this order: those that count tasks come before those that claim or finish them.
func sections() []section {
	return []section{
		{"reads", "Reads", timed((*world).readCases)},
		{"others", "Other reads", timed((*world).otherCases)},
		{"peers", "Beside Taskwarrior", timed((*world).peerCases)},
		{"proofs", "Verdicts", timed((*world).proofCases)},
		{"hooks", "Hooks", timed((*world).hookCases)},
		{"writes", "Writes", timed((*world).writeCases)},
		{"servers", "rpc and MCP", timed((*world).serverCases)},
		{"growth", "Packed growth", printGrowth},
		{"remote", "Through a remote on the same disk", timed(remoteCases(0))},
		{"distant", "Through a remote 50 ms away", timed(remoteCases(addedDelay))},
		{"work", "Starting and finishing", timed((*world).workCases)},
		{"bulk", "Import and index", timed((*world).bulkCases)},
		{"fleet", "A fleet on one remote", printFleets},
	}
}

// timed makes a section of cases. All stores share its rounds, so that their times can be compared.
func timed(cases func(*world, context.Context) ([]benchCase, error)) func(context.Context, options, []*world) error {
	return func(ctx context.Context, o options, worlds []*world) error {
		var columns []column
		for _, w := range worlds {
			own, err := cases(w, ctx)
			if err != nil {
				return fmt.Errorf("%s: %w", w.shape, err)
			}
			if len(own) > 0 {
				f := benchCase{name: "F: `git commit --allow-empty`", yardstick: unitCommit, prepare: w.commit}
				columns = append(columns, newColumn(w.shape, append([]benchCase{f}, own...)))
			}
		}
		if len(columns) == 0 {
			fmt.Println("Not measured: it needs a program that is not on PATH, or a smaller store.")
			return nil
		}
		if err := o.measure(ctx, columns); err != nil {
			return err
		}
		printTimings(columns)
		return nil
	}
}

func (o options) bench(ctx context.Context) (err error) {
	began := time.Now()
	root, err := os.MkdirTemp("", "decapod-bench-")
	if err != nil {
		return err
	}
	if o.keep {
		fmt.Fprintln(os.Stderr, "The repositories are kept in", root)
	} else {
		defer func() { _ = os.RemoveAll(root) }()
	}
	done := func(what any) { fmt.Fprintf(os.Stderr, "%4.0f s: %v\n", time.Since(began).Seconds(), what) }
	worlds := make([]*world, len(o.stores))
	err = together(len(worlds), func(i int) (err error) {
		if worlds[i], err = newWorld(ctx, filepath.Join(root, o.stores[i].dirName()), o.bin, o.stores[i]); err == nil {
			done("built " + o.stores[i].String())
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, s := range sections() {
		if !slices.Contains(o.sections, s.name) {
			continue
		}
		// What came before must not be written to disk on this section's clock. Not every system has the program.
		_ = exec.CommandContext(ctx, "sync").Run()
		fmt.Printf("### %s\n\n", s.title)
		failed := s.print(ctx, o, worlds)
		for _, w := range worlds {
			failed = errors.Join(failed, w.stopServers())
		}
		if failed != nil {
			// The stores took long to build, so the other sections still get their turn.
			fmt.Println("Not measured: a check failed.")
			err = errors.Join(err, fmt.Errorf("%s: %w", s.name, failed))
		}
		fmt.Println()
		if ctx.Err() != nil {
			break
		}
		done(s.name)
	}
	return err
}

// together runs n jobs at once.
func together(n int, job func(i int) error) error {
	errs := make([]error, n)
	var jobs sync.WaitGroup
	for i := range n {
		jobs.Go(func() { errs[i] = job(i) })
	}
	jobs.Wait()
	return errors.Join(errs...)
}
