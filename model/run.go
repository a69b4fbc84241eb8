package model

import (
	"slices"
	"time"
)

// Key identifies what a run proves: a gate's definition, its setup and its inputs.
type Key string

// Valid reports whether the key has the form of a Digest.
func (k Key) Valid() bool { return len(k) == digestLength && only(string(k), digestAlphabet) }

// RunStatus is how a run ended.
type RunStatus string

// A run passed or it failed. One that was interrupted is never recorded.
const (
	RunPassed RunStatus = "passed"
	RunFailed RunStatus = "failed"
)

// Cause says why a run failed when its exit code does not.
type Cause string

// The causes of failure.
const (
	CauseTimeout        Cause = "timeout"
	CauseMissingProgram Cause = "missing_program"
	CauseChangedFiles   Cause = "changed_tracked_files"
	CauseNoExpected     Cause = "expected_output_missing"
	CauseUnreadable     Cause = "unreadable_record" // it stands in for a run whose result was lost
	CauseSetup          Cause = "setup_failed"      // only on a tree other than the one being judged
)

// Result is the part of a gate's run that is shared. Its output stays local.
type Result struct {
	Status       RunStatus `json:"status"          yaml:"status"`
	Cause        Cause     `json:"cause,omitempty" yaml:"cause,omitempty"`
	ExitCode     int       `json:"exit_code"       yaml:"exit_code"`
	DurationMS   int64     `json:"duration_ms"     yaml:"duration_ms"`
	Platform     string    `json:"platform"        yaml:"platform"`      // GOOS/GOARCH
	OutputDigest string    `json:"output_digest"   yaml:"output_digest"` // hexadecimal SHA-256
}

// Run records that a gate was run on a tree.
type Run struct {
	ID        ID       `json:"id"   yaml:"id"`
	Key       Key      `json:"key"  yaml:"key"`
	Gate      string   `json:"gate" yaml:"gate"`
	Tree      OID      `json:"tree" yaml:"tree"`
	Task      ID       `json:"task,omitempty" yaml:"task,omitempty"`
	Variant   Variant  `json:"variant,omitempty" yaml:"variant,omitempty"` // why this tree was tried; no verdict reads it
	Image     ImageKey `json:"image,omitzero" yaml:"image,omitempty"`
	Result    `yaml:",inline"`
	Replaces  []ID      `json:"replaces,omitempty" yaml:"replaces,omitempty"`
	By        Actor     `json:"by"                 yaml:"by"`
	At        time.Time `json:"at"                 yaml:"at"`
	Signature Text      `json:"signature,omitempty" yaml:"signature,omitempty"`
}

// Standing returns the runs of one key that no other run replaces.
func Standing(runs []Run) []Run {
	replaced := map[ID]bool{}
	for _, run := range runs {
		for _, id := range run.Replaces {
			replaced[id] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(runs), func(run Run) bool { return replaced[run.ID] })
}

// RunsOf is how the paths of one key's runs start.
func RunsOf(key Key) string { return shard(KindRun, string(key)) + groupEnd }

// Path implements Record.
func (r *Run) Path() string { return RunsOf(r.Key) + string(r.ID) + extension }

// Validate implements Record.
func (r *Run) Validate() error {
	return firstProblem(
		need(r.ID.Valid() && validIDs(r.Replaces), "run ids"),
		need(r.Key.Valid(), "key"),
		need(r.Image == ImageKey{} || r.Image.fits(r.Key), "image"),
		need(IsName(r.Gate), "gate"),
		need(r.Tree.Valid(), "tree"),
		need(r.Task == "" || r.Task.Valid(), "task"),
		need(r.Status == RunPassed && r.Cause == "" && r.ExitCode == 0 || r.Status == RunFailed, "status"),
	)
}

// Entry implements Record.
func (r *Run) Entry() Entry {
	links := []Link{{LinkGate, r.Gate}, {LinkVariant, string(r.Variant)}}
	if r.Image.Rest != "" {
		links = append(links, Link{LinkImageKey, string(r.Image.Rest)})
	}
	return Entry{ID: r.ID, Owner: r.Task, State: string(r.Status), Rank: timeRank(r.At), Links: links}
}
