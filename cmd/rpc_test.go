package cmd

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"git-decapod/internal/env"
	"git-decapod/internal/flow"
	"git-decapod/internal/gittest"
	"git-decapod/internal/rpc"
)

func listing(t *testing.T) map[string]rpc.Description {
	t.Helper()
	all, err := newApp(env.Process{}, nil, io.Discard, io.Discard).server(&flow.Pool{}).List()
	if err != nil {
		t.Fatal(err)
	}
	byName := map[string]rpc.Description{}
	for _, op := range all {
		byName[op.Name] = op
	}
	return byName
}

func TestRPCAndTheCommandLineHaveTheSameOperations(t *testing.T) {
	t.Parallel()
	withheld := []string{"approve", "aptitude.promote", "obligation.withdraw", "session.login", "interview"}
	notOperations := []string{"", "help", "rpc", "mcp", "completion", "board"}
	listed := listing(t)
	forEachCommand(t, func(t *testing.T, c *cobra.Command, words []string) {
		name := strings.Join(words, ".")
		op, found := listed[name]
		delete(listed, name)
		if want := !c.HasSubCommands() && !slices.Contains(withheld, name) && !slices.Contains(notOperations, name); found != want {
			t.Fatalf("rpc lists it: %t, want %t", found, want)
		}
		if !found {
			return
		}
		demands := 0
		for _, word := range asCommandHasIt(c, rpc.Operation{}).Required {
			if !strings.HasPrefix(word, "[") {
				demands++
			}
		}
		if len(op.Params.Required) != demands {
			t.Errorf("rpc requires %v, and the command %d things", op.Params.Required, demands)
		}
		for field := range op.Params.Properties {
			if field != strings.ToLower(field) || field == "waive" {
				t.Errorf("it has the parameter %q", field)
			}
		}
	})
	for name := range listed {
		t.Errorf("%s is not a command", name)
	}
}

// conversation is a running `rpc --stdin`, in a repository that others write to.
type conversation struct {
	t        *testing.T
	process  env.Process
	requests io.Writer
	answers  *bufio.Reader
	listed   map[string]rpc.Description
}

func converse(t *testing.T, repo *gittest.Repo) *conversation {
	t.Helper()
	stdin, requests := io.Pipe()
	answers, stdout := io.Pipe()
	c := &conversation{t, env.Process{Dir: repo.Dir, Environ: repo.Env, Clock: time.Now}, requests, bufio.NewReader(answers), listing(t)}
	exit := make(chan int)
	go func() {
		code := newApp(c.process, stdin, stdout, io.Discard).run(t.Context(), []string{"rpc", "--stdin"})
		_ = stdout.Close()
		exit <- code
	}()
	t.Cleanup(func() { _ = requests.Close(); <-exit })
	return c
}

// call returns the answer's line, whose result must fit the operation's schema.
func (c *conversation) call(method, params string) string {
	c.t.Helper()
	fmt.Fprintf(c.requests, `{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`+"\n", method, params)
	line, err := c.answers.ReadString('\n')
	var answer struct{ Result, Error any }
	if err != nil || json.Unmarshal([]byte(line), &answer) != nil || answer.Error != nil {
		c.t.Fatalf("%s: %v: %s", method, err, line)
	}
	schema, err := c.listed[method].Result.Resolve(nil)
	if err == nil {
		err = schema.Validate(answer.Result)
	}
	if err != nil {
		c.t.Errorf("%s does not fit its schema: %v", method, err)
	}
	return line
}

func (c *conversation) expect(method, params, want string) {
	c.t.Helper()
	if line := c.call(method, params); !strings.Contains(line, want) {
		c.t.Errorf("%s lacks %s: %s", method, want, line)
	}
}

func (c *conversation) elsewhere(args ...string) {
	c.t.Helper()
	var said strings.Builder
	if exit := newApp(c.process, strings.NewReader(""), &said, &said).run(c.t.Context(), args); exit != 0 {
		c.t.Fatalf("%v: exit %d: %s", args, exit, &said)
	}
}

func TestARunningServerSeesWhatOthersDo(t *testing.T) {
	t.Parallel()
	repo := gittest.Init(t)
	repo.Write("a.txt", "one\n")
	repo.Write(".decapod/proofs.toml", "[[proof]]\nname = 'test'\ncommand = 'test -f a.txt'\n")
	repo.Commit("Start")
	c := converse(t, repo)
	c.elsewhere("init")
	c.expect("todo.list", "{}", `"result":[]`)
	for i, upheaval := range []func(){
		func() {},
		func() {},
		func() { repo.Git("gc", "--quiet", "--prune=now") },
		func() { repo.Git("pack-refs", "--all") },
		func() {
			indexes, _ := filepath.Glob(filepath.Join(repo.Dir, ".git", "decapod", "index-*.db"))
			if len(indexes) != 1 || os.Remove(indexes[0]) != nil {
				t.Fatalf("cannot remove the index: %v", indexes)
			}
		},
	} {
		title := fmt.Sprint("Task ", i)
		c.elsewhere("todo", "add", title)
		upheaval()
		c.expect("todo.list", "{}", title)
		// A repository is only kept open once its files have been still for a moment.
		time.Sleep(30 * time.Millisecond)
		c.expect("todo.list", "{}", title)
	}
	repo.Git("config", "user.email", "other@example.com")
	c.expect("todo.claim", "{}", "other@example.com")
	repo.Git("fsck", "--strict")

	c.expect("federation.add", `{"title":"Round half to even","type":"lesson"}`, "Round half")
	c.expect("state-commit.create", `{"base":"HEAD","head":"HEAD"}`, `"root"`)
	for _, name := range []string{
		"status", "log", "brief", "health", "prove", "verify", "doctor", "docs.list", "federation.list", "federation.graph",
		"obligation.graph", "proof.list", "rules.list", "session.status", "hooks.status", "workspace.list", "interview.next",
	} {
		c.call(name, "{}")
	}
}
