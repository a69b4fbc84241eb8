package model

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// TaskKind is the sort of work that a task asks for.
type TaskKind string

// The kinds that the verdict treats specially, and the default.
const (
	TaskCode TaskKind = "code"
	TaskFeat TaskKind = "feat"
	TaskBug  TaskKind = "bug"
)

// TaskKinds lists every kind, the default first.
func TaskKinds() []string {
	return []string{string(TaskCode), string(TaskFeat), string(TaskBug), "refactor", "test", "docs", "chore"}
}

// Check fails for a kind that is not listed.
func (k TaskKind) Check() error {
	if slices.Contains(TaskKinds(), string(k)) {
		return nil
	}
	return ExitUsage.Errorf("bad_kind", "%q is not a kind of task", k).WithFix("%s", OneOf(string(k), TaskKinds()...))
}

// Priorities run from 0, the most urgent.
const (
	DefaultPriority = 2
	LowestPriority  = 4
)

// CheckPriority fails for a number that is not a priority.
func CheckPriority(priority int) error {
	if priority < 0 || priority > LowestPriority {
		return ExitUsage.Errorf("bad_priority", "%d is not a priority", priority).WithFix("use 0 (most urgent) to %d", LowestPriority)
	}
	return nil
}

// Limits on a task's sets.
const (
	MaxTags         = 100
	MaxTagLength    = 100
	MaxDependencies = 1000
)

// Status is where a task is in its life.
type Status string

// The statuses. Only the last two are stored; the others follow from the claim.
const (
	StatusOpen     Status = "open"
	StatusClaimed  Status = "claimed"
	StatusDone     Status = "done"
	StatusArchived Status = "archived"
)

// Task is a piece of work.
type Task struct {
	ID          ID        `json:"id"               yaml:"id"`
	Title       Text      `json:"title"            yaml:"title"`
	Description Text      `json:"description"      yaml:"description,omitempty"`
	Kind        TaskKind  `json:"kind"             yaml:"kind"`
	Priority    int       `json:"priority"         yaml:"priority"`
	Tags        []Text    `json:"tags"             yaml:"tags,omitempty"`
	DependsOn   []ID      `json:"depends_on"       yaml:"depends_on,omitempty"`
	Parent      ID        `json:"parent,omitempty" yaml:"parent,omitempty"`
	Checks      []Text    `json:"checks,omitempty" yaml:"checks,omitempty"`           // commands that must pass with the change and fail without it
	Paths       []Text    `json:"paths,omitempty" yaml:"paths,omitempty"`             // patterns for all that it may touch
	WasClaimed  bool      `json:"was_claimed,omitempty" yaml:"was_claimed,omitempty"` // a claim on it has ended
	Assignee    Text      `json:"assignee,omitempty" yaml:"assignee,omitempty"`       // whom it was given to before an import; not a claim
	OldID       Text      `json:"old_id,omitempty" yaml:"old_id,omitempty"`           // what the tracker that it came from called it
	Tracker     Text      `json:"tracker,omitempty" yaml:"tracker,omitempty"`         // "beads", "github", or a repository such as "github.com/acme/shop"
	CreatedBy   Actor     `json:"created_by"       yaml:"created_by"`
	CreatedAt   time.Time `json:"created_at"       yaml:"created_at"`
	Closed      *Closure  `json:"closed,omitempty" yaml:"closed,omitempty"`
	Landed      *Landing  `json:"landed,omitempty" yaml:"landed,omitempty"`
	Extra       Extra     `json:"-"                yaml:",inline"`
}

// Basis is the ground on which a task was called done.
type Basis string

// The grounds.
const (
	BasisProof  Basis = "proof"    // the work unit verified
	BasisWaiver Basis = "waived"   // a maintainer said so
	BasisImport Basis = "imported" // a file said so
)

// Closure says how a task ended.
type Closure struct {
	Status Status    `json:"status"           yaml:"status"`
	Basis  Basis     `json:"basis,omitempty"  yaml:"basis,omitempty"`
	Commit OID       `json:"commit,omitempty" yaml:"commit,omitempty"` // empty when it ended without code
	Reason Text      `json:"reason,omitempty" yaml:"reason,omitempty"`
	By     Actor     `json:"by"               yaml:"by"`
	At     time.Time `json:"at"               yaml:"at"`
	Extra  Extra     `json:"-"                yaml:",inline"`
}

// Landing says when the base was first seen to hold a task's change.
type Landing struct {
	Commit OID       `json:"commit" yaml:"commit"` // a commit of the base that holds it
	At     time.Time `json:"at"     yaml:"at"`
	Extra  Extra     `json:"-"      yaml:",inline"`
}

// The states that the index files tasks under.
const (
	StateUnfinished = "unfinished" // open or claimed
	StateUnlanded   = "unlanded"   // done, with code that the base does not hold
	StateSettled    = "settled"    // done, with nothing left to land
	StateArchived   = "archived"
)

// State says how far along a task is for those that depend on it.
func (t *Task) State() string {
	switch {
	case t.Closed == nil:
		return StateUnfinished
	case t.Closed.Status == StatusArchived:
		return StateArchived
	case t.Closed.Commit != "" && t.Landed == nil:
		return StateUnlanded
	}
	return StateSettled
}

// Blocks reports whether tasks that depend on this one must still wait.
func (t *Task) Blocks() bool { return t.State() == StateUnfinished || t.State() == StateUnlanded }

// Path implements Record.
func (t *Task) Path() string { return KindTask.PathOf(t.ID) }

// Validate implements Record.
func (t *Task) Validate() error {
	if len(t.Tags) > MaxTags || len(t.DependsOn) > MaxDependencies {
		return ExitUsage.Errorf("too_large", "a task may have %d tags and %d dependencies", MaxTags, MaxDependencies).
			WithFix("use fewer")
	}
	for _, tag := range t.Tags {
		if tag.Blank() || !utf8.ValidString(string(tag)) || utf8.RuneCountInString(string(tag)) > MaxTagLength ||
			strings.ContainsFunc(string(tag), unicode.IsControl) {
			return ExitUsage.Errorf("bad_tag", "%.20q is not a tag", tag).WithFix("use 1 to %d characters on one line", MaxTagLength)
		}
	}
	return firstProblem(
		t.Title.checkTitle(),
		t.Description.Check("description"),
		t.Kind.Check(),
		t.validateOrigin(),
		t.validatePlan(),
		CheckPriority(t.Priority),
		need(t.ID.Valid(), "id"),
		need(validIDs(t.DependsOn), "depends_on"),
		need(t.Parent == "" || t.Parent.Valid(), "parent"),
		need(t.Landed == nil || t.Landed.Commit.Valid(), "landed"),
		t.Closed.validate(),
	)
}

func (c *Closure) validate() error {
	if c == nil {
		return nil
	}
	return firstProblem(
		need(c.Status == StatusDone || c.Status == StatusArchived, "closed.status"),
		need(c.Commit == "" || c.Commit.Valid(), "closed.commit"),
		c.Reason.Check("reason"),
	)
}

// Entry implements Record. Tasks rank by priority, then age.
func (t *Task) Entry() Entry {
	entry := Entry{
		ID: t.ID, Owner: t.Parent, State: t.State(), Rank: strconv.Itoa(t.Priority) + timeRank(t.CreatedAt),
		Title: t.Title, Body: t.Description, Links: []Link{{LinkKind, string(t.Kind)}},
	}
	for _, id := range t.DependsOn {
		entry.Links = append(entry.Links, Link{LinkDependsOn, string(id)})
	}
	for _, tag := range t.Tags {
		entry.Links = append(entry.Links, Link{LinkTag, string(tag)})
		entry.Body += "\n" + tag
	}
	for _, name := range t.oldNames() {
		entry.Links = append(entry.Links, Link{LinkOldID, name})
	}
	return entry
}

// Comment is a remark on a task. It never changes.
type Comment struct {
	ID   ID        `json:"id"   yaml:"id"`
	Task ID        `json:"task" yaml:"task"`
	Text Text      `json:"text" yaml:"text"`
	By   Actor     `json:"by"   yaml:"by"`
	At   time.Time `json:"at"   yaml:"at"`
}

// CommentsOf is how the paths of a task's comments start.
func CommentsOf(task ID) string { return shard(KindComment, string(task)) + groupEnd }

// Path implements Record.
func (c *Comment) Path() string { return CommentsOf(c.Task) + string(c.ID) + extension }

// Validate implements Record.
func (c *Comment) Validate() error {
	return firstProblem(c.Text.Require("comment"), need(c.ID.Valid() && c.Task.Valid(), "id"))
}

// Entry implements Record.
func (c *Comment) Entry() Entry {
	return Entry{ID: c.ID, Owner: c.Task, Rank: timeRank(c.At), Body: c.Text}
}
