// Package cmd is the command line. Each command parses its arguments, calls
// one operation and prints the result.
package cmd

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"

	"git-decapod/internal/env"
	"git-decapod/internal/git"
	"git-decapod/model"
)

// Main runs the process's command line and returns its exit code.
func Main(clock func() time.Time) int {
	putOffFirstCollection()
	a := newApp(env.Process{Environ: os.Environ(), Clock: clock}, os.Stdin, os.Stdout, os.Stderr)
	if cache, err := os.UserCacheDir(); err == nil {
		a.process.SurveyDir = filepath.Join(cache, "decapod", "git")
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	a.catchSignals = func() {
		signalled, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		// A second interrupt ends the process at once.
		context.AfterFunc(signalled, func() { cancel(); stop() })
	}
	return a.run(ctx, os.Args[1:])
}

// putOffFirstCollection lets the heap grow to 16 MiB in place of 4. A long list
// keeps nearly all that it allocates, so collecting on the way only costs it time.
func putOffFirstCollection() {
	runtime.AddCleanup(new(*byte), func(usual int) { debug.SetGCPercent(usual) }, debug.SetGCPercent(400))
}

func newApp(process env.Process, stdin io.Reader, stdout, stderr io.Writer) *app {
	a := &app{process: process, in: stdin, out: newPrinter(stdout, process.Clock), voice: newVoice(stderr), catchSignals: func() {}}
	a.process.Voice, a.process.Interactive = a.voice, isTerminal(stdin) && a.voice.terminal
	a.process.Progress = a.voice.progress
	if isTerminal(stdin) {
		a.process.Ask = a.ask
	}
	return a
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (a *app) run(ctx context.Context, args []string) int {
	var help strings.Builder
	root := a.rootFor(args)
	root.SetArgs(append([]string{}, args...))
	root.SetOut(&help)
	command, err := root.ExecuteContextC(ctx)
	switch {
	case err != nil && !a.parsed:
		a.json = asksForJSON(args)
		a.fail(explain(ctx, usageError(command, err)))
	case err != nil:
		a.fail(explain(ctx, err))
	case help.Len() > 0 && a.json:
		_ = a.out.JSON(struct {
			Text string `json:"text"`
		}{help.String()})
	default:
		printHelp(a.out, help.String())
	}
	if err := a.out.Flush(); err != nil && a.exit == 0 {
		a.voice.Warn("cannot write the result: " + err.Error())
		return int(model.ExitFailed)
	}
	return int(a.exit)
}

// asksForJSON reads a command line that did not parse, which must still get its error as JSON.
func asksForJSON(args []string) (asks bool) {
	for _, arg := range args {
		if arg == "--" {
			break
		}
		if name, value, _ := strings.Cut(arg, "="); name == "--json" {
			on, err := strconv.ParseBool(value)
			asks = on || err != nil
		}
	}
	return asks
}

// explain gives every error its class, code and remedy.
func explain(ctx context.Context, err error) *model.Error {
	if ctx.Err() != nil {
		return model.ExitFailed.Errorf("interrupted", "interrupted").WithFix("run the command again")
	}
	if _, old := errors.AsType[*git.TooOldError](err); old {
		return model.ExitUsage.Errorf("git_too_old", "%w", err).WithFix("install a newer git")
	}
	if known, ok := errors.AsType[*model.Error](err); ok {
		return known.Exit.Errorf(known.Code, "%w", err).WithFix("%s", known.Fix)
	}
	if errors.Is(err, exec.ErrNotFound) {
		return model.ExitMissingProgram.Errorf("missing_program", "%w", err).WithFix("install it, or put it on PATH")
	}
	return model.ExitFailed.Errorf("failed", "%w", err).WithFix("mend what the message names, then run the command again")
}
