package setup

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"git-decapod/internal/env"
	"git-decapod/model"
)

// ClientInput says whether an agent's client is to be connected or disconnected.
type ClientInput struct {
	Remove bool `json:"remove,omitempty"`
}

// Client is a program that runs agents.
type Client struct {
	Name, Title string
	guide       string     // the file of instructions that it reads
	settings    []settings // the first holds the MCP entry
	note        string
}

// settings is one of a client's files. merge returns its new text, and whether an entry of the user's own stands in for ours.
type settings struct {
	path  string
	merge func(text string, remove bool) (after string, theirs bool, err error)
}

// Clients returns those that can be set up.
func Clients() []Client {
	return []Client{
		{"claude", "Claude Code", "CLAUDE.md", []settings{{".mcp.json", inJSON(false, mergeServer(claudeEntry))}, {".claude/settings.json", inJSON(false, mergeHooks)}},
			"Restart Claude Code, and accept the decapod server when it asks."},
		{"codex", "Codex", "AGENTS.md", []settings{{".codex/config.toml", mergeCodex}}, "Codex reads .codex/config.toml only in a project that you have told it to trust."},
		{"cursor", "Cursor", "AGENTS.md", []settings{{".cursor/mcp.json", inJSON(true, mergeServer(cursorEntry))}}, "Enable the decapod server in Cursor's settings."},
		{"gemini", "Gemini CLI", "GEMINI.md", []settings{{".gemini/settings.json", inJSON(true, mergeServer(geminiEntry))}}, "Gemini CLI starts the server only in a folder that you have told it to trust."},
	}
}

// SetUp merges our entries into the client's files, or takes them out. It writes nothing until it has understood them all.
func (c Client) SetUp(ctx context.Context, e *env.Env, in ClientInput) (Result, error) {
	if e.Repo.WorkTree == "" {
		return Result{}, model.ExitUsage.Errorf("no_worktree", "there is no working tree here to keep the settings of %s in", c.Title).WithFix("run it in a clone")
	}
	if !in.Remove && !e.Governed(ctx) {
		return Result{}, env.ErrNotInitialized()
	}
	root, err := os.OpenRoot(e.Repo.WorkTree)
	if err != nil {
		return Result{}, err
	}
	defer root.Close()
	result, files := Result{Notes: []string{}}, c.settings
	if other := c.sharer(root); in.Remove && other != "" {
		result.Notes = append(result.Notes, "The section in "+c.guide+" stays, since "+other+" reads it too.")
	} else {
		files = append(slices.Clone(files), settings{c.guide, mergeGuide})
	}
	var edits []edit
	for _, file := range files {
		change, err := read(root, linked(root, file.path))
		if err != nil {
			return Result{}, err
		}
		var theirs bool
		if change.after, theirs, err = file.merge(change.before, in.Remove); err != nil {
			return Result{}, model.ExitUsage.Errorf("bad_file", "cannot merge with %s, so nothing was changed: %w", change.path, err).
				WithFix("mend %s, and run the command again", change.path)
		}
		if edits = append(edits, change); theirs {
			result.Notes = append(result.Notes, "The decapod entry in "+change.path+" is your own, so it is left alone.")
		}
	}
	if !in.Remove {
		result.Notes = append(result.Notes, c.note)
	}
	return result.apply(root, edits)
}

// sharer names another client that is set up and reads the same instructions.
func (c Client) sharer(root *os.Root) string {
	for _, other := range Clients() {
		if other.Name == c.Name || linked(root, other.guide) != linked(root, c.guide) {
			continue
		}
		if ours, theirs := other.settings[0].entries(root); ours || theirs {
			return other.Title
		}
	}
	return ""
}

// entries reports whether the file holds entries that --remove would take out, and one of the user's own that it would leave.
func (s settings) entries(root *os.Root) (ours, theirs bool) {
	file, err := read(root, linked(root, s.path))
	if err != nil {
		return false, false
	}
	after, theirs, err := s.merge(file.before, true)
	return err == nil && after != file.before, err == nil && theirs
}

// Connection is a file through which a client calls git decapod.
type Connection struct {
	Client Client
	Path   string
	Own    bool // the entry is the user's own, which --remove leaves
}

// Connections returns those in a working tree. A file that does not parse connects nothing.
func Connections(workTree string) ([]Connection, error) {
	root, err := os.OpenRoot(workTree)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var found []Connection
	for _, client := range Clients() {
		for _, file := range client.settings {
			if ours, theirs := file.entries(root); ours || theirs {
				found = append(found, Connection{client, file.path, theirs})
			}
		}
	}
	return found, nil
}

// linked follows a link within the repository, as from CLAUDE.md to AGENTS.md.
func linked(root *os.Root, name string) string {
	if link, err := root.Readlink(name); err == nil && !filepath.IsAbs(link) {
		if target := path.Join(path.Dir(name), filepath.ToSlash(link)); filepath.IsLocal(target) && !strings.HasPrefix(strings.ToLower(target), ".git/") {
			return target
		}
	}
	return name
}

func mergeGuide(text string, remove bool) (string, bool, error) {
	body := strings.ReplaceAll(instructions, "~", "`")
	if remove {
		body = ""
	}
	after, err := marksIn("<!-- %s -->").put(text, body)
	return after, false, err
}
