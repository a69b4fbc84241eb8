package model

import (
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"
)

// ConflictCause says why a merge could not keep a local value.
type ConflictCause string

// The causes of a conflict.
const (
	ConflictEdit      ConflictCause = "both_changed"
	ConflictClaim     ConflictCause = "claim_lost"
	ConflictCycle     ConflictCause = "cycle"
	ConflictImmutable ConflictCause = "immutable" // here it is the published value that gave way
	ConflictFrozen    ConflictCause = "plan_frozen"
)

// Conflict keeps the value that gave way when a merge let the published side stand.
type Conflict struct {
	ID      ID            `json:"id"                yaml:"id"`
	Cause   ConflictCause `json:"cause"             yaml:"cause"`
	Record  Text          `json:"record"            yaml:"record"`            // its path in the state
	Subject ID            `json:"subject,omitempty" yaml:"subject,omitempty"` // its id
	Field   Text          `json:"field,omitempty"   yaml:"field,omitempty"`   // empty for the whole record
	// Kept and Other are the two values as YAML; empty means absent. A very
	// long one is cut here, and is whole in the state commit Local.
	Kept     Text        `json:"kept"               yaml:"kept,omitempty"`
	Other    Text        `json:"other"              yaml:"other,omitempty"`
	Local    OID         `json:"local"              yaml:"local"`
	At       time.Time   `json:"at"                 yaml:"at"`
	Resolved *Resolution `json:"resolved,omitempty" yaml:"resolved,omitempty"`
	// OtherTaken stands apart from Resolved because, of two clones' resolutions,
	// a merge keeps only the first, while it keeps an edit made by either.
	OtherTaken bool  `json:"other_taken,omitempty" yaml:"other_taken,omitempty"`
	Extra      Extra `json:"-"                     yaml:",inline"`
}

// The two values that a resolution can take.
const (
	TakeKept  = "kept"
	TakeOther = "other"
)

// Resolution says how a conflict was settled.
type Resolution struct {
	Took  string    `json:"took" yaml:"took"` // "kept" or "other"
	By    Actor     `json:"by"   yaml:"by"`
	At    time.Time `json:"at"   yaml:"at"`
	Extra Extra     `json:"-"    yaml:",inline"`
}

// maxConflictValue leaves room for both values in one record, however they are escaped.
const maxConflictValue = 64 << 10

func excerpt(value []byte) Text {
	return Text(strings.ToValidUTF8(string(value[:min(len(value), maxConflictValue)]), "\uFFFD"))
}

// MayBeExcerpt reports whether a conflict's value may stand for a longer one.
func MayBeExcerpt(value Text) bool { return len(value) >= maxConflictValue }

// IsExcerptOf reports whether a conflict would hold a whole value as this one.
func IsExcerptOf(value, whole Text) bool { return value == excerpt([]byte(whole)) }

func newConflict(cause ConflictCause, path, field string, kept, other []byte) Conflict {
	conflict := Conflict{Cause: cause, Record: excerpt([]byte(path)), Field: excerpt([]byte(field)), Kept: excerpt(kept), Other: excerpt(other)}
	if id := ID(strings.TrimSuffix(path[strings.LastIndexByte(path, '/')+1:], extension)); id.Valid() {
		conflict.Subject = id
	}
	return conflict
}

// Stamp names a conflict after the merge that found it, whose local side was the given commit.
func (c Conflict) Stamp(local OID, now time.Time) *Conflict {
	c.ID = DerivedID("conflict", string(local), string(c.Record), string(c.Field), string(c.Other))
	c.Local, c.At = local, now
	return &c
}

// ValueIn returns what a version of the conflict's record has in the place that is contested.
func (c *Conflict) ValueIn(file []byte) Text {
	if c.Field == "" {
		return Text(file)
	}
	fields, err := parse(file)
	if err != nil {
		return ""
	}
	return Text(render(field(fields, string(c.Field))))
}

// ValueOf reads one of a conflict's values. One that is absent, or of another type, is zero.
func ValueOf[T any](value Text) (decoded T) {
	var document yaml.Node
	budget := maxRecordNodes
	if yaml.Unmarshal([]byte(value), &document) != nil || len(document.Content) == 0 || admit(document.Content[0], 1, &budget) != nil || document.Decode(&decoded) != nil {
		return *new(T)
	}
	return decoded
}

// WithValue returns a task with a value in the contested place, held to the
// limits of any record. It is a proposal for Edited, which decides what may change.
func (c *Conflict) WithValue(task Task, value Text) (Task, error) {
	if c.Cause == ConflictCycle && c.Field == LinkDependsOn {
		// Such a conflict holds the one link that was taken out, not the whole set.
		var lost []ID
		if err := yaml.Unmarshal([]byte(value), &lost); err != nil {
			return task, c.badValue(err)
		}
		lost = slices.DeleteFunc(lost, func(id ID) bool { return slices.Contains(task.DependsOn, id) })
		value = Text(render(new(slices.Concat(task.DependsOn, lost))))
	}
	edited, err := c.Spliced(&task, value)
	return *edited, err
}

// Spliced returns a record with a value in a conflict's place, or else the record as it was.
func (c *Conflict) Spliced[R Record](record R, value Text) (R, error) {
	file, err := []byte(value), error(nil)
	if c.Field != "" {
		file, err = c.splice(record, value)
	}
	var decoded Record
	if err == nil {
		decoded, err = Decode(record.Path(), file)
	}
	if err != nil {
		return record, c.badValue(err)
	}
	return decoded.(R), nil
}

func (c *Conflict) badValue(cause error) error {
	return ExitUsage.Errorf("bad_value", "the other value does not make a valid record: %w", cause).WithFix("%s", c.KeepCommand())
}

// KeepCommand returns the command that leaves the published value standing.
func (c *Conflict) KeepCommand() string {
	return "git decapod conflict resolve " + c.ID.Short() + " --take " + TakeKept
}

func (c *Conflict) splice(record Record, value Text) ([]byte, error) {
	var fields, document yaml.Node
	if err := firstProblem(fields.Encode(record), yaml.Unmarshal([]byte(value), &document)); err != nil {
		return nil, err
	}
	key := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: string(c.Field)}
	if old := field(&fields, key.Value); old != nil {
		at := slices.Index(fields.Content, old)
		key = fields.Content[at-1]
		fields.Content = slices.Delete(fields.Content, at-1, at+1)
	}
	if len(document.Content) > 0 {
		fields.Content = append(fields.Content, key, document.Content[0])
	}
	budget := maxRecordNodes
	if err := admit(&fields, 1, &budget); err != nil {
		return nil, err
	}
	return marshal(&fields)
}

// Status is "open" or "resolved".
func (c *Conflict) Status() string {
	if c.Resolved == nil {
		return ConflictOpen
	}
	return "resolved"
}

// ConflictOpen is the status of a conflict that nobody has settled.
const ConflictOpen = "open"

// Path implements Record.
func (c *Conflict) Path() string { return KindConflict.PathOf(c.ID) }

// Validate implements Record.
func (c *Conflict) Validate() error {
	return firstProblem(need(c.ID.Valid() && (c.Subject == "" || c.Subject.Valid()), "id"), need(c.Local.Valid(), "local"))
}

// Entry implements Record.
func (c *Conflict) Entry() Entry {
	return Entry{ID: c.ID, Owner: c.Subject, State: c.Status(), Rank: timeRank(c.At)}
}
