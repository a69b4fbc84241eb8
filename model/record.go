package model

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"
)

// Format is the version of the state's layout that this program reads and writes.
const Format = 1

// FormatPath is the file that holds the state's version.
const FormatPath = "format"

const extension = ".yaml"

// RecordKind is a sort of record, and the top directory that holds them.
type RecordKind string

// The kinds of record.
const (
	KindTask     RecordKind = "tasks"
	KindClaim    RecordKind = "claims"
	KindComment  RecordKind = "comments"
	KindUnit     RecordKind = "units"
	KindRun      RecordKind = "runs"
	KindReceipt  RecordKind = "receipts"
	KindConflict RecordKind = "conflicts"
	KindApproval RecordKind = "approvals"
	KindNode     RecordKind = "nodes"

	KindOutcome   RecordKind = "outcomes"
	KindHandshake RecordKind = "handshakes"

	KindObligation RecordKind = "obligations"
)

// KindOf returns the kind of the record at a path.
func KindOf(path string) RecordKind {
	kind, _, _ := strings.Cut(path, "/")
	return RecordKind(kind)
}

// New returns an empty record of the kind, or nil when this version does not know it.
func (k RecordKind) New() Record {
	switch k {
	case KindTask:
		return &Task{}
	case KindClaim:
		return &Claim{}
	case KindComment:
		return &Comment{}
	case KindUnit:
		return &Unit{}
	case KindRun:
		return &Run{}
	case KindReceipt:
		return &Receipt{}
	case KindConflict:
		return &Conflict{}
	case KindApproval:
		return &Approval{}
	case KindNode:
		return &Node{}
	case KindOutcome:
		return &Outcome{}
	case KindHandshake:
		return &Handshake{}
	case KindObligation:
		return &Obligation{}
	}
	return nil
}

// PathOf returns where the record of this kind with that id is kept.
func (k RecordKind) PathOf(id ID) string { return shard(k, string(id)) + extension }

// Record is one YAML file of the state.
type Record interface {
	// Path is where a valid record is kept.
	Path() string
	// Validate holds the record to its limits. It is all that stands between
	// fetched state and the commands, paths and revisions built from it.
	Validate() error
	// Entry says how the index finds the record.
	Entry() Entry
}

// Extra holds the fields that this version does not know, so that edits keep them.
type Extra map[string]yaml.Node

// Entry is what the index knows a record by.
type Entry struct {
	ID    ID
	Owner ID     // the task that it belongs to
	State string // what lists filter on
	Rank  string // what lists sort by
	Links []Link
	Title Text // searchable, and weighed above Body
	Body  Text
}

// Link is a named value that records can be looked up by.
type Link struct {
	Name  string
	Value string
}

// Folded returns the value as lookups compare it: tags, old ids and emails ignore letter case.
func (l Link) Folded() string {
	if l.Name == LinkTag || l.Name == LinkOldID || l.Name == LinkHolder && strings.Contains(l.Value, "@") {
		return strings.ToLower(l.Value)
	}
	return l.Value
}

// The names of links.
const (
	LinkDependsOn = "depends_on"
	LinkTag       = "tag"
	LinkKind      = "kind"
	LinkHolder    = "holder"
	LinkBranch    = "branch"
	LinkKey       = "key"
	LinkKeyed     = "keyed" // it has some key
	LinkEdge      = "edge"
	LinkScope     = "scope" // where a node that guides work applies
	LinkVariant   = "variant"
	LinkFinding   = "finding"
	LinkContent   = "content" // a commit or a patch id by which a submitted change is known
	LinkGate      = "gate"
	LinkImageKey  = "image_key"
	LinkOldID     = "old_id"
)

// shard spreads names over 256 directories by their last two characters. git reads every
// directory of the state to check a push or a fetch, so there are no more than keeps a write small.
func shard(kind RecordKind, name string) string {
	end := strings.ToLower("__" + name)
	return string(kind) + "/" + end[len(end)-1:] + "/" + strconv.Itoa(strings.IndexByte(digestAlphabet, end[len(end)-2])&7) + "/" + name
}

// groupEnd follows the name of a group, such as the task of some comments, at the start of its files' names.
const groupEnd = "."

// FiledUnder returns the name that a path is sharded by: the record's id, or its group's name.
func FiledUnder(path string) string {
	name, _, _ := strings.Cut(path[strings.LastIndexByte(path, '/')+1:], groupEnd)
	return name
}

// timeRank renders a time so that text order is time order.
func timeRank(t time.Time) string { return t.UTC().Format("20060102150405.000000") }

func need(ok bool, field string) error {
	if ok {
		return nil
	}
	return fmt.Errorf("invalid %s", field)
}

func firstProblem(problems ...error) error {
	if i := slices.IndexFunc(problems, func(err error) bool { return err != nil }); i >= 0 {
		return problems[i]
	}
	return nil
}

func validIDs(ids []ID) bool {
	return !slices.ContainsFunc(ids, func(id ID) bool { return !id.Valid() })
}
