package cmd_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"git-decapod/cmd"
	"git-decapod/internal/gittest"
)

// The scripts' `git decapod` is this test binary, with a clock that they can
// move (TEST_CLOCK=3h) or freeze (TEST_CLOCK=2030-01-01T00:00:00Z).
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"git-decapod": func() { os.Exit(cmd.Main(clock)) }})
}

func clock() time.Time {
	setting := os.Getenv("TEST_CLOCK")
	if frozen, err := time.Parse(time.RFC3339, setting); err == nil {
		return frozen
	}
	skew, _ := time.ParseDuration(setting)
	return time.Now().Add(skew)
}

const gitConfig = gittest.Config + `[advice]
	detachedHead = false
`

// TestScripts runs the journeys in testdata/script. Beside testscript's own
// commands, they have those in the table below.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		RequireExplicitExec: true,
		Setup: func(e *testscript.Env) error {
			home := filepath.Join(e.WorkDir, ".home")
			e.Setenv("HOME", home)
			e.Setenv("GIT_CONFIG_NOSYSTEM", "1")
			e.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(e.WorkDir))
			e.Setenv("GIT_EDITOR", "true")
			return errors.Join(os.Mkdir(home, 0o755), os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(gitConfig), 0o644))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"git": func(ts *testscript.TestScript, neg bool, args []string) {
				run(ts, neg, append([]string{"git"}, args...))
			},
			"sh": func(ts *testscript.TestScript, neg bool, args []string) {
				run(ts, neg, append([]string{"sh", "-ec"}, args...))
			},

			"exits":   exits,
			"json":    checkJSON,
			"capture": capture,
			"obey":    obey,
			"write":   write,
			"project": project,

			"shop":  shop,
			"begin": begin,
			"save":  save,
			"forge": forge,

			"claude":    claude,
			"malformed": malformed,
		},
	})
}

// run runs a program, which must succeed; or fail, after a "!".
func run(ts *testscript.TestScript, neg bool, args []string) {
	if err := ts.Exec(args[0], args[1:]...); (err != nil) != neg {
		ts.Fatalf("%s: error is %v", strings.Join(args, " "), err)
	}
}

// exits CODE PROGRAM [ARG...] runs a program, which must exit with that code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code is %d, want %s", code, args[0])
	}
}

// json PATH VALUE checks the last output, which must be one JSON value. A path
// is like gates.0.name; "#" gives a length, and "*" every element, joined by commas.
func checkJSON(ts *testscript.TestScript, neg bool, args []string) {
	if got := lookUp(ts, args[0]); (got == args[1]) == neg {
		ts.Fatalf("%s is %q", args[0], got)
	}
}

// capture NAME [PATH] sets a variable to the last output, or to a part of its JSON.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	value := strings.TrimSpace(ts.ReadFile("stdout"))
	if len(args) > 1 {
		value = lookUp(ts, args[1])
	}
	if value == "" || value == "null" {
		ts.Fatalf("there is nothing to put in %s", args[0])
	}
	ts.Setenv(args[0], value)
}

func lookUp(ts *testscript.TestScript, path string) string {
	var value json.RawMessage
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	found, err := descend(value, strings.Split(path, "."))
	ts.Check(err)
	return found
}

func descend(value json.RawMessage, path []string) (string, error) {
	if len(path) == 0 {
		var text string
		if value[0] == '"' && json.Unmarshal(value, &text) == nil {
			return text, nil
		}
		return string(value), nil
	}
	if value[0] == '{' {
		var fields map[string]json.RawMessage
		if err := json.Unmarshal(value, &fields); err != nil || fields[path[0]] == nil {
			return "null", err
		}
		return descend(fields[path[0]], path[1:])
	}
	var items []json.RawMessage
	if value[0] != '[' || json.Unmarshal(value, &items) != nil {
		return "", fmt.Errorf("%s has no %s", value, path[0])
	}
	if path[0] == "#" {
		return strconv.Itoa(len(items)), nil
	}
	var found []string
	for i, item := range items {
		if path[0] == "*" || path[0] == strconv.Itoa(i) {
			part, err := descend(item, path[1:])
			if err != nil {
				return "", err
			}
			found = append(found, part)
		}
	}
	return strings.Join(found, ","), nil
}

// write FILE [LINE...] creates or replaces a file.
func write(ts *testscript.TestScript, _ bool, args []string) {
	path := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	ts.Check(os.WriteFile(path, []byte(strings.Join(args[1:], "\n")+"\n"), 0o644))
}

// project DIR [local] makes DIR a repository that uses git decapod, and pushes
// it to a new $WORK/origin.git unless it is local. Files that the script has put
// in DIR are kept. Its default gate, "test", fails while a file in src/ holds BUG.
func project(ts *testscript.TestScript, _ bool, args []string) {
	dir := ts.MkAbs(args[0])
	for path, lines := range map[string][]string{
		"src/app.txt":          {"one", "two", "three"},
		".decapod/proofs.toml": {"[[proof]]", `name = "test"`, `command = "! grep -rn BUG src"`},
	} {
		if _, err := os.Stat(filepath.Join(dir, path)); err != nil {
			write(ts, false, append([]string{filepath.Join(dir, path)}, lines...))
		}
	}
	steps := `cd "$1"; git init -q; git decapod init; git add --all; git commit -q --no-verify -m Start`
	if len(args) == 1 {
		steps += `; git init -q --bare "$WORK/origin.git"; git remote add origin "$WORK/origin.git"
			git push -q --no-verify -u origin main; git decapod init; git decapod sync`
	}
	run(ts, false, []string{"sh", "-ec", steps, "project", dir})
}
