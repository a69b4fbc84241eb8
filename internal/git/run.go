// Package git is the only code that starts the git program. It knows how to
// run it (locale, environment, errors, timeouts) and nothing about decapod.
package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// waitDelay is how long a command may keep its pipes open after it has exited
// or been told to stop. An ssh control master, for one, holds them for minutes.
const waitDelay = 500 * time.Millisecond

// fixedEnv makes git's output parsable, keeps reads from taking locks that
// would trip the user's own commands, and makes an object id mean its content.
var fixedEnv = []string{"LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_NO_REPLACE_OBJECTS=1"}

// placeVars tie git to one repository. Hooks inherit them, and they would send
// a command meant for another checkout to the hook's own.
var placeVars = []string{
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_DIR", "GIT_GRAFT_FILE",
	"GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_INTERNAL_SUPER_PREFIX", "GIT_OBJECT_DIRECTORY",
	"GIT_PREFIX", "GIT_QUARANTINE_PATH", "GIT_REPLACE_REF_BASE", "GIT_SHALLOW_FILE", "GIT_WORK_TREE",
}

// Runner starts git in one directory with one environment.
type Runner struct {
	program string
	dir     string
	env     []string
}

// NewRunner finds git and returns a runner for dir. The error wraps
// exec.ErrNotFound when git is not installed.
func NewRunner(dir string, environ []string) (Runner, error) {
	program, err := exec.LookPath("git")
	if err != nil {
		return Runner{}, fmt.Errorf("find git: %w", err)
	}
	return Runner{program: program, dir: dir, env: slices.Concat(environ, fixedEnv)}, nil
}

// In returns a runner for another checkout, free of the variables that name this one.
func (r Runner) In(dir string) Runner {
	return Runner{program: r.program, dir: dir, env: without(r.env, placeVars...)}
}

// WithEnv returns a runner whose commands also get the given KEY=value pairs.
func (r Runner) WithEnv(pairs ...string) Runner {
	r.env = slices.Concat(r.env, pairs)
	return r
}

// Getenv returns a variable as this runner's commands see it.
func (r Runner) Getenv(key string) string {
	for _, pair := range slices.Backward(r.env) {
		if name, value, _ := strings.Cut(pair, "="); name == key {
			return value
		}
	}
	return ""
}

func without(environ []string, keys ...string) []string {
	return slices.DeleteFunc(slices.Clone(environ), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(keys, name)
	})
}

// Cmd is one git command that has not been started.
type Cmd struct {
	runner Runner
	args   []string
	stdin  io.Reader
	stderr io.Writer
	apart  bool

	secrets []string
	barred  error
}

// Git prepares a command.
func (r Runner) Git(args ...string) Cmd { return Cmd{runner: r, args: args} }

// Stdin feeds the command from in.
func (c Cmd) Stdin(in io.Reader) Cmd { c.stdin = in; return c }

// Stderr also copies the command's diagnostics to w as they arrive.
func (c Cmd) Stderr(w io.Writer) Cmd { c.stderr = w; return c }

// Apart runs the command in a session of its own. It cannot prompt on the
// terminal, and a kill aimed at this process's group cannot catch it holding a lock.
func (c Cmd) Apart() Cmd { c.apart = true; return c }

// Env adds KEY=value pairs to the command's environment.
func (c Cmd) Env(pairs ...string) Cmd { c.runner = c.runner.WithEnv(pairs...); return c }

// Bar makes the command fail with err, and never start. It does nothing for nil.
func (c Cmd) Bar(err error) Cmd { c.barred = err; return c }

func (c Cmd) prepare(ctx context.Context, stderr *bytes.Buffer) *exec.Cmd {
	args := c.args
	if name := c.Subcommand(); name == "log" || name == "rev-list" {
		// The user's setting applies to all that --format prints, object ids too.
		args = append([]string{"-c", "i18n.logOutputEncoding=UTF-8"}, args...)
	}
	cmd := exec.CommandContext(ctx, c.runner.program, args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = c.runner.dir, c.runner.env, c.stdin, stderr
	if c.stderr != nil {
		cmd.Stderr = io.MultiWriter(stderr, c.stderr)
	}
	control(cmd, c.apart)
	cmd.WaitDelay = waitDelay
	return cmd
}

// Stream runs the command with its output going to w.
func (c Cmd) Stream(ctx context.Context, w io.Writer) error {
	if c.barred != nil {
		return c.barred
	}
	var stderr bytes.Buffer
	cmd := c.prepare(ctx, &stderr)
	cmd.Stdout = w
	return c.failure(ctx, cmd.Run(), &stderr)
}

// Read hands over the output as it comes, and ends the command if use returns before its end.
func (c Cmd) Read(ctx context.Context, use func(out *bufio.Reader) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	out, w := io.Pipe()
	defer out.Close()
	go func() { w.CloseWithError(c.Stream(ctx, w)) }()
	return use(bufio.NewReaderSize(out, 32<<10))
}

// Run runs the command for its effect.
func (c Cmd) Run(ctx context.Context) error { return c.Stream(ctx, nil) }

// Output returns what the command printed, even when it failed.
func (c Cmd) Output(ctx context.Context) ([]byte, error) {
	var stdout bytes.Buffer
	err := c.Stream(ctx, &stdout)
	return stdout.Bytes(), err
}

// Text returns the output without its final newline.
func (c Cmd) Text(ctx context.Context) (string, error) {
	out, err := c.Output(ctx)
	return strings.TrimSuffix(string(out), "\n"), err
}

// Lines returns the output's lines.
func (c Cmd) Lines(ctx context.Context) ([]string, error) { return c.split(ctx, "\n") }

// Records returns the NUL-terminated fields of a command run with -z.
func (c Cmd) Records(ctx context.Context) ([]string, error) { return c.split(ctx, "\x00") }

func (c Cmd) split(ctx context.Context, end string) ([]string, error) {
	out, err := c.Output(ctx)
	if len(out) == 0 {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(string(out), end), end), err
}

// Test runs a command that answers yes with exit code 0 and no with 1.
func (c Cmd) Test(ctx context.Context) (bool, error) {
	err := c.Run(ctx)
	if ExitCode(err) == 1 {
		return false, nil
	}
	return err == nil, err
}

// Error is a git command that failed.
type Error struct {
	Command  string // the subcommand, such as "fetch"; arguments may hold secrets and are left out
	ExitCode int    // -1 when git was killed or never started
	Stderr   string
	Err      error
}

func (e *Error) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git %s: %v", e.Command, e.Err)
	}
	return fmt.Sprintf("git %s: %s", e.Command, e.Stderr)
}

func (e *Error) Unwrap() error { return e.Err }

// ExitCode returns the exit code of the git command behind err: 0 for nil, and
// -1 when err is not a git command's exit.
func ExitCode(err error) int {
	if err == nil {
		return 0
	}
	if failed, ok := errors.AsType[*Error](err); ok {
		return failed.ExitCode
	}
	return -1
}

func (c Cmd) failure(ctx context.Context, err error, stderr *bytes.Buffer) error {
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	failed := &Error{Command: c.Subcommand(), ExitCode: -1, Stderr: c.redact(strings.TrimSpace(stderr.String())), Err: err}
	if ctx.Err() != nil {
		failed.Err = context.Cause(ctx)
	} else if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		failed.ExitCode = exit.ExitCode()
	}
	return failed
}

// Subcommand returns what git is asked to do, such as "fetch".
func (c Cmd) Subcommand() string {
	for i, arg := range c.args {
		if !strings.HasPrefix(arg, "-") && (i == 0 || c.args[i-1] != "-c") {
			return arg
		}
	}
	return ""
}
