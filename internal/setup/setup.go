// Package setup writes the files by which other systems call git decapod. It
// changes only what it wrote itself, and only while nobody has edited that.
package setup

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"git-decapod/internal/env"
	"git-decapod/model"
)

// JobInput says how a CI job is to be written.
type JobInput struct {
	// Install is the shell command by which the job gets git-decapod. When empty, an earlier one is kept.
	Install string `json:"install,omitempty"`
	Remove  bool   `json:"remove,omitempty"`
}

// Result says what happened to each file, and what is left for the user.
type Result struct {
	Files []File   `json:"files"`
	Notes []string `json:"notes"`
	Next  string   `json:"next,omitempty"`
}

// File is one file of a Result.
type File struct {
	Path   string `json:"path"`
	Action Action `json:"action"`
}

// Action is what was done to a file.
type Action string

// The actions.
const (
	Written   Action = "written"
	Removed   Action = "removed"
	Unchanged Action = "unchanged"
)

// job is what every CI system's file is made from.
type job struct {
	branches    []branchFilter
	install     string
	stateBranch string
}

// system is a CI system.
type system struct {
	name string
	path string // of the job's own file
	// plan returns the job's text, and any edits to the user's own files.
	plan func(root *os.Root, j job, remove bool) (plan, error)
}

type plan struct {
	text  string
	edits []edit
	notes []string
}

const installComment = "# install: "

func (in JobInput) check(e *env.Env) error {
	switch {
	case e.Repo.WorkTree == "":
		return model.ExitUsage.Errorf("no_worktree", "there is no working tree here to write the job in").WithFix("run it in a clone")
	case in.Remove && in.Install != "":
		return model.ExitUsage.Errorf("usage", "--remove takes no --install").WithFix("give one or the other")
	case strings.Contains(in.Install, "${{"):
		return model.ExitUsage.Errorf("bad_install", "--install holds ${{, by which a CI system would paste other people's text into the shell").
			WithFix(`use a variable of the environment, in quotes: "$NAME"`)
	case !utf8.ValidString(in.Install) || strings.ContainsFunc(in.Install, func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsPrint(r) }):
		return model.ExitUsage.Errorf("bad_install", "--install holds a character that cannot be printed").WithFix("give it as plain text")
	}
	return nil
}

func (s system) setUp(ctx context.Context, e *env.Env, in JobInput) (Result, error) {
	in.Install = strings.TrimSpace(strings.ReplaceAll(in.Install, "\r\n", "\n"))
	if err := in.check(e); err != nil {
		return Result{}, err
	}
	root, err := os.OpenRoot(e.Repo.WorkTree)
	if err != nil {
		return Result{}, err
	}
	defer root.Close()
	own, err := read(root, s.path)
	if err != nil {
		return Result{}, err
	}
	if own.exists && !s.sealed(own.before) {
		return Result{}, model.ExitConflict.Errorf("edited", "%s is not as git decapod wrote it, so it is left alone", s.path).
			WithFix("keep it as your own; or move it away, and run the command again")
	}
	j := job{install: in.Install}
	if !in.Remove {
		if err := j.describe(ctx, e, own.before); err != nil {
			return Result{}, err
		}
	}
	p, err := s.plan(root, j, in.Remove)
	if err != nil {
		return Result{}, err
	}
	result := Result{Notes: append([]string{}, p.notes...)}
	// Whatever names the job's file is written after it, and taken out before it.
	edits := slices.Concat(p.edits, []edit{own})
	if !in.Remove {
		if j.install != "" {
			p.text = installComment + strconv.Quote(j.install) + "\n" + p.text
		}
		own.after = s.seal(p.text)
		edits = slices.Concat([]edit{own}, p.edits)
		if j.install == "" {
			result.Notes = append(result.Notes, "The job fails unless git-decapod is on the runner's PATH. To have it installed: git decapod setup "+s.name+" --install 'COMMAND'")
		}
	}
	return result.apply(root, edits)
}

// describe fills in the job from the project, and from the file that it replaces.
func (j *job) describe(ctx context.Context, e *env.Env, earlier string) error {
	if !e.Governed(ctx) {
		return env.ErrNotInitialized()
	}
	if rules, err := e.RulesOnDisk(); err != nil {
		return err
	} else if rules.BadPolicy != nil {
		return rules.BadPolicy
	}
	policy, err := e.Policy(ctx)
	j.branches = filters(e.BaseBranch(ctx), policy.Protected)
	if remote := e.Store.Remote(); remote != nil {
		if branch, ok := strings.CutPrefix(remote.Ref, "refs/heads/"); ok {
			j.stateBranch = branch
		}
	}
	_, belowHeader, _ := strings.Cut(earlier, "\n")
	if rest, found := strings.CutPrefix(belowHeader, installComment); found && j.install == "" && err == nil {
		quoted, _, _ := strings.Cut(rest, "\n")
		j.install, err = strconv.Unquote(quoted)
	}
	return err
}

func (s system) header(text string) string {
	return fmt.Sprintf("# Written by `git decapod setup %s` (%s), which leaves it alone once it is edited.\n", s.name, model.Digest(text)[:12])
}

func (s system) seal(text string) string { return s.header(text) + text }

func (s system) sealed(content string) bool {
	_, text, _ := strings.Cut(content, "\n")
	return s.seal(text) == content
}

// script returns the job's shell lines, indented. What an event supplies reaches them
// only in variables: those named here hold the checkout, a request's target and a push's previous tip.
// report ends the last command, for a system that has a place for the verdict.
func (j job) script(indent, system, dirVar, targetVar, beforeVar, report string) string {
	var script strings.Builder
	if j.install != "" {
		fmt.Fprintf(&script, "%s\ncd \"$%s\"\n", j.install, dirVar)
	}
	fmt.Fprintf(&script, `if ! command -v git-decapod >/dev/null; then
  echo "git-decapod is not on PATH. Say how this job gets it: git decapod setup %s --install 'COMMAND'" >&2
  exit 127
fi
base="${%s:-}"
target="${%s:-}"
if [ -n "$target" ]; then
  base="refs/remotes/origin/$target"
  git fetch --quiet --no-tags origin "+refs/heads/$target:$base"
fi
git `, system, beforeVar, targetVar)
	if j.stateBranch != "" {
		script.WriteString(`-c decapod.stateBranch="$DECAPOD_STATE_BRANCH" `)
	}
	script.WriteString(`decapod verify --rerun --base "$base"` + report)
	return indent + strings.ReplaceAll(script.String(), "\n", "\n"+indent) + "\n"
}

// stateVariable is the line, if one is needed, that tells the script where the state is.
func (j job) stateVariable(indent string) (string, error) {
	if j.stateBranch == "" {
		return "", nil
	}
	if strings.Contains(j.stateBranch, "$") {
		return "", model.ExitUsage.Errorf("bad_config", "a CI system would expand the $ in the state branch's name").WithFix("git config decapod.stateBranch decapod-state")
	}
	return indent + "DECAPOD_STATE_BRANCH: " + strconv.Quote(j.stateBranch) + "\n", nil
}
