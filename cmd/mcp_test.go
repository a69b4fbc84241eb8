package cmd_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// An mcpClient is the SDK's client, with a server process of its own.
type mcpClient struct {
	*sdk.ClientSession
	t        *testing.T
	server   *exec.Cmd
	progress chan *sdk.ProgressNotificationParams
}

func connectMCP(m *machine, dir string, flags ...string) *mcpClient {
	m.t.Helper()
	c := &mcpClient{t: m.t, progress: make(chan *sdk.ProgressNotificationParams, 100)}
	c.server = exec.Command("git-decapod", append([]string{"mcp"}, flags...)...)
	c.server.Dir, c.server.Env, c.server.Stderr = filepath.Join(m.dir, dir), m.env, m.t.Output()
	client := sdk.NewClient(&sdk.Implementation{Name: "Test Client", Version: "1"}, &sdk.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, req *sdk.ProgressNotificationClientRequest) { c.progress <- req.Params },
	})
	var err error
	if c.ClientSession, err = client.Connect(m.t.Context(), &sdk.CommandTransport{Command: c.server}, nil); err != nil {
		m.t.Fatal(err)
	}
	m.t.Cleanup(func() { _ = c.Close() })
	return c
}

type mcpReply struct {
	json    json.RawMessage
	refused bool
}

// at reads a path, as the scripts' json command does.
func (r mcpReply) at(path string) string {
	found, _ := descend(r.json, strings.Split(path, "."))
	return found
}

func (c *mcpClient) try(ctx context.Context, token any, tool, arguments string) (mcpReply, error) {
	params := &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}
	if token != nil {
		params.SetProgressToken(token)
	}
	result, err := c.CallTool(ctx, params)
	if err != nil {
		return mcpReply{}, err
	}
	return mcpReply{json.RawMessage(result.Content[0].(*sdk.TextContent).Text), result.IsError}, nil
}

// expect calls a tool, and checks each PATH=VALUE. It must be refused exactly if one of them is "refused" or about the error.
func (c *mcpClient) expect(tool, arguments string, want ...string) mcpReply {
	c.t.Helper()
	reply, err := c.try(c.t.Context(), nil, tool, arguments)
	refused := slices.ContainsFunc(want, func(w string) bool { return w == "refused" || strings.HasPrefix(w, "error.") })
	if err != nil || reply.refused != refused || refused && reply.at("error.fix") == "" {
		c.t.Fatalf("%s %s: refused is %v: %s%v", tool, arguments, reply.refused, reply.json, err)
	}
	for _, pair := range want {
		if path, value, ok := strings.Cut(pair, "="); ok && reply.at(path) != value {
			c.t.Fatalf("%s %s: %s is %q, want %q, in %s", tool, arguments, path, reply.at(path), value, reply.json)
		}
	}
	return reply
}

func (c *mcpClient) contains(text, part string) {
	c.t.Helper()
	if !strings.Contains(text, part) {
		c.t.Fatalf("%q is not in: %s", part, text)
	}
}

func naming(id string, more ...string) string {
	return "{" + strings.Join(append(more, fmt.Sprintf(`"id":%q`, id)), ",") + "}"
}

// emptyProject is the machine's project, with nothing in its backlog.
func emptyProject(t *testing.T, gate string) *machine {
	t.Helper()
	m := newMachine(t)
	m.setenv("GATE=" + strings.ReplaceAll(gate, "$WORK", m.dir))
	m.run(`project; cd first; git decapod todo archive $(git decapod todo list -q) --reason Unwanted; git decapod sync`)
	return m
}

func TestMCPTakesATaskFromAnEmptyBacklogToTheBase(t *testing.T) {
	t.Parallel()
	m := emptyProject(t, "")
	c := connectMCP(m, "first")
	c.expect("find_tasks", `{}`, "#=0")
	c.expect("find_tasks", `{"id":"","tags":"","limit":""}`, "#=0")
	c.expect("find_tasks", `{"limit":5.0}`, "#=0")
	c.expect("start", `{}`, "refused")
	for _, bad := range []string{`{}`, `{"title":""}`, `{"title":"T","priority":"high"}`, `{"title":"T","kind":"epic"}`, `{"title":"T","as_person":true}`, `[]`} {
		c.expect("add_task", bad, "error.code=bad_arguments")
	}
	id := c.expect("add_task", `{"title":"Mend the parser","kind":"bug","tags":null}`, "status=open").at("id")
	next := m.run(`cd first; git decapod todo add 'Use it' -q --depends-on ` + id)
	c.expect("find_tasks", `{}`, "*.id="+id+","+next)
	c.expect("find_tasks", `{"status":"ready"}`, "*.id="+id)
	c.expect("find_tasks", `{"query":"parser"}`, "*.id="+id)
	c.expect("prove", naming(id), "error.code=no_workspace")

	started := c.expect("start", `{}`, "task.id="+id)
	agent, there := started.at("task.claimed_by"), "cd "+started.at("workspace.path")+"; "
	c.contains(agent, "test-client/")
	m.run(there + `echo BUG >src/app.txt`)
	c.expect("status", naming(id), "actor="+agent, "uncommitted.*=src/app.txt")
	c.expect("status", `{}`, "workspace.path="+started.at("workspace.path"), "next=git decapod prove")
	c.contains(c.expect("prove", naming(id), "refused", "gates.0.status=failed").at("failures.0.tail"), "src/app.txt:1:BUG")
	m.run(there + `git commit -qam Break`)
	c.expect("finish", naming(id), "refused", "status=claimed")
	c.expect("land", naming(id), "error.code=not_done")
	c.expect("escalate", naming(id, `"reason":"Is BUG wanted?"`), "claim.waiting.reason=Is BUG wanted?")
	m.run(`cd first; git decapod todo comment ` + id + ` 'It is not.'; git decapod todo renew ` + id)

	// Hours pass, and the session expires.
	m.run(`f=$(find "$HOME" -path '*/` + agent + `.json'); sed 's/"expires_at":"2/"expires_at":"1/' "$f" >old; cat old >"$f"
		cd first; has "$(git decapod session status --agent ` + agent + ` --json)" expired`)
	c.expect("add_task", `{"title":"Later"}`)
	m.run(there + `echo mended >src/app.txt; echo why >docs/new.txt; git add docs; git commit -qam Mend; git decapod todo comment Mended.`)
	c.expect("comment", naming(id, `"text":"Proving."`))
	c.expect("find_tasks", naming(id), "comments.*.by="+agent+",dev@example.com,"+agent+","+agent)
	node := c.expect("record", `{"title":"Parsers never guess","type":"decision","sources":["file:docs/new.txt"],"task":"`+id+`"}`).at("id")
	c.expect("search", `{"query":"guess"}`, "knowledge.*.id="+node)
	c.expect("search", `{"query":"flaky tests","limit":1}`, "articles.*.id=flaky-tests")
	c.contains(c.expect("brief", naming(id)).at("brief"), "Parsers never guess")
	c.expect("prove", naming(id), "verified=true")
	c.expect("finish", naming(id), "status=done", "gates.0.cached=true")
	c.expect("start", naming(id), "workspace.path="+started.at("workspace.path"), "task.status=done")
	c.expect("land", naming(id), "unblocked.*.id="+next)
	m.run(`is "$(git -C origin.git show main:src/app.txt)" mended`)

	c.expect("start", naming(next))
	c.expect("comment", naming(next, `"text":"Not today."`, `"release":true`), "status=open")
}

func TestMCPListsFewToolsAndTheArticles(t *testing.T) {
	t.Parallel()
	m := emptyProject(t, "")
	c := connectMCP(m, "first")
	tools, err := c.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	listing, _ := json.Marshal(tools)
	t.Logf("%d tools in %d characters", len(tools.Tools), len(listing))
	if len(tools.Tools) == 0 || len(tools.Tools) > 12 || len(listing) >= 12000 || tools.NextCursor != "" {
		t.Errorf("the listing is too long: %s", listing)
	}
	resources, err := c.ListResources(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, resource := range resources.Resources {
		names = append(names, strings.TrimPrefix(resource.URI, "decapod://articles/"))
	}
	if want := strings.Fields(m.run(`cd first; git decapod docs list -q`)); !slices.Equal(names, want) {
		t.Errorf("the resources are %v, want %v", names, want)
	}
	read, err := c.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: "decapod://articles/testing"})
	if err != nil || strings.TrimSpace(read.Contents[0].Text) != m.run(`cd first; git decapod docs show testing`) {
		t.Errorf("the article differs from the command's: %v", err)
	}
	_, err = c.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: "decapod://articles/testin"})
	if wire, ok := errors.AsType[*jsonrpc.Error](err); !ok || (mcpReply{json: wire.Data}).at("code") != "no_article" {
		t.Errorf("a missing article gave %v", err)
	}
}

func TestMCPReportsProgressAndStopsGates(t *testing.T) {
	t.Parallel()
	m := emptyProject(t, `if test -f src/slow; then echo $$ >$WORK/pid; exec sleep 600; fi`)
	c := connectMCP(m, "first")
	id := c.expect("add_task", `{"title":"Wait"}`).at("id")
	there := "cd " + c.expect("start", `{}`).at("workspace.path") + "; "
	const until = `until_() { n=0; until eval "$1"; do n=$((n+1)); [ $n -lt 1000 ]; sleep 0.02; done; }; `
	interrupt := func(stop func(cancel func())) {
		t.Helper()
		m.run(there + `echo >src/slow`)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		ended := make(chan struct{})
		go func() { _, _ = c.try(ctx, "slow", "prove", naming(id)); close(ended) }()
		m.run(until + `until_ '[ -s pid ]'`)
		c.expect("find_tasks", `{}`, "*.id="+id)
		stop(cancel)
		m.run(until + `until_ '! kill -0 $(cat pid) 2>/dev/null'; rm pid; cd first; is "$(git decapod proof list --status failed -q)" ''`)
		<-ended
	}
	interrupt(func(cancel func()) { cancel() })

	m.run(there + `rm src/slow; echo two >src/app.txt`)
	if reply, err := c.try(t.Context(), "quick", "prove", naming(id)); err != nil || reply.at("verified") != "true" {
		t.Fatalf("%s%v", reply.json, err)
	}
	var heard []string
	for last := 0.0; len(heard) == 0 || !strings.HasPrefix(heard[len(heard)-1], "test: passed"); {
		select {
		case note := <-c.progress:
			if note.ProgressToken == "quick" && note.Progress > last {
				heard, last = append(heard, note.Message), note.Progress
			}
		case <-time.After(time.Minute):
			t.Fatalf("progress was only %q", heard)
		}
	}
	c.contains(strings.Join(heard, "\n"), "test: started")

	interrupt(func(func()) {
		if err := c.server.Process.Signal(os.Interrupt); err != nil {
			t.Skip("needs signals")
		}
	})
}

func TestMCPResumesOnlyWhatAnEndedServerOfItsNameHeld(t *testing.T) {
	t.Parallel()
	m := emptyProject(t, "")
	first := connectMCP(m, "first", "--agent", "bot")
	id := first.expect("add_task", `{"title":"Mine"}`).at("id")
	started := first.expect("start", `{}`)
	agent, path := started.at("task.claimed_by"), started.at("workspace.path")
	theirs := m.run(`cd first; id=$(git decapod todo add Theirs -q); git decapod start $id --agent bot -q`)

	// Even a server that starts in the workspace is not its agent.
	second := connectMCP(m, strings.TrimPrefix(path, m.dir), "--agent", "bot")
	second.expect("status", `{}`, "branch=main", "mine.#=0")
	second.expect("finish", naming(id), "error.code=no_workspace")
	second.expect("comment", naming(id, `"text":"Taken."`, `"release":true`), "refused")
	second.expect("start", naming(id, `"resume":true`), "error.code=session_held")
	second.expect("start", naming(theirs, `"resume":true`), "error.code=not_yours")
	m.run(`cd first; fails 3 git decapod mcp --agent ` + agent + `; fails 2 git decapod mcp --as-person`)

	m.run(`echo two >` + path + `/src/app.txt`)
	if err := first.server.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = first.Wait()
	connectMCP(m, "first").expect("start", naming(id, `"resume":true`), "error.code=not_yours")
	second.contains(second.expect("start", naming(id), "error.code=already_claimed").at("error.fix"), "resume true")
	second.expect("start", naming(id, `"resume":true`), "task.claimed_by="+agent, "workspace.path="+path)
	second.expect("prove", naming(id), "verified=true")
	if err := second.Close(); err != nil {
		t.Fatal(err)
	}

	m.run(`git -C ` + path + ` commit -qam Mend`)
	connectMCP(m, "first", "--agent", agent).expect("finish", naming(id, `"land":true`), "status=done")
}
