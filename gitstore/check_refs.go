package gitstore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"git-decapod/model"
)

// maxReflogProbes bounds a reflog that has to be read one entry at a time.
const maxReflogProbes = 200

// Damage is a ref of ours that git cannot follow to the end.
type Damage struct {
	Ref   string
	Cause string
}

// Damages checks the state ref, the notes and the tracking refs, with their
// reflogs and every object that they reach.
func (s *Store) Damages(ctx context.Context) (all []Damage) {
	var sound []model.OID
	for _, ref := range slices.Concat([]string{StateRef, NotesRef}, s.TrackingRefs(ctx)) {
		id, garbage := s.rawRef(ctx, ref)
		var cause error
		switch logged := s.loggedInFile(ref); {
		case garbage:
			cause = errors.New("its file does not hold a commit id")
		case id == "" && len(logged) > 0 && ref == StateRef:
			// A first write logs the ref a moment before it makes it.
			if id, _ = s.rawRef(ctx, ref); id == "" {
				cause = errors.New("it is gone, though its reflog is there")
			}
		case id != "":
			if cause = s.verify(ctx, append(logged, id), sound...); cause != nil && ref == StateRef {
				cause = s.verify(ctx, append(s.withoutForeign(ctx, logged), id))
			}
			if cause == nil {
				sound = append(sound, id)
			}
		}
		if cause != nil {
			all = append(all, Damage{Ref: ref, Cause: cause.Error()})
		}
	}
	return all
}

// withoutForeign drops the commits that the state ref was once pointed at by mistake.
func (s *Store) withoutForeign(ctx context.Context, commits []model.OID) []model.OID {
	return slices.DeleteFunc(commits, func(id model.OID) bool { return model.HasCode(s.At(id).CheckFormat(ctx), CodeNotAState) })
}

// verify reads and hashes every object that the commits reach and the sound ones do not.
func (s *Store) verify(ctx context.Context, commits []model.OID, sound ...model.OID) error {
	var revisions strings.Builder
	for _, id := range commits {
		revisions.WriteString(string(id) + "^{commit}\n")
	}
	for _, id := range sound {
		revisions.WriteString("^" + string(id) + "\n")
	}
	return s.walkObjects(ctx, revisions.String(), "--objects", "--verify-objects", "--stdin")
}

// CheckCode reads the history of the code's branches, and the files at their tips.
func (s *Store) CheckCode(ctx context.Context) error {
	if err := s.walkObjects(ctx, "", "--branches", "--remotes"); err != nil {
		return err
	}
	return s.walkObjects(ctx, "", "--objects", "--no-walk", "--branches", "--remotes")
}

// walkObjects goes by what git says as well as by how it exits: a wrong hash only gets a message.
func (s *Store) walkObjects(ctx context.Context, input string, args ...string) error {
	var said strings.Builder
	err := s.repo.Git(append([]string{"-c", "core.commitGraph=false", "rev-list", "--quiet", "--missing=allow-promisor"}, args...)...).
		Stdin(strings.NewReader(input)).Stderr(&said).Run(ctx)
	for line := range strings.Lines(said.String()) {
		if level, message, _ := strings.Cut(strings.TrimSpace(line), ": "); level == "error" || level == "fatal" {
			return fmt.Errorf("an object is missing or damaged (%s)", strings.ReplaceAll(lastLine(said.String(), message), "^{commit}", ""))
		}
	}
	return err
}

// lastLine prefers the line that names the object to those about the compression that precede it.
func lastLine(said, first string) string {
	if _, fatal, found := strings.Cut(said, "fatal: "); found {
		return strings.TrimSpace(fatal)
	}
	return first
}

func (s *Store) gitPath(name string) string {
	return filepath.Join(s.repo.CommonDir, filepath.FromSlash(name))
}

// rawRef returns the id that a ref holds, whether or not that object can be read.
func (s *Store) rawRef(ctx context.Context, ref string) (id model.OID, garbage bool) {
	info, err := os.Lstat(s.gitPath(ref))
	text, _ := s.repo.Git("rev-parse", "--verify", "--quiet", ref).Text(ctx)
	if id = model.OID(text); id.Valid() && !hashOf(id).IsZero() {
		return id, false
	}
	return "", err == nil && !info.IsDir()
}

// looseRefs lists the files under a prefix, among which are the refs that git skips as broken.
func (s *Store) looseRefs(prefix string) (names []string) {
	_ = fs.WalkDir(os.DirFS(s.repo.CommonDir), strings.TrimSuffix(prefix, "/"), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// TrackingRefs lists what was fetched, from any remote.
func (s *Store) TrackingRefs(ctx context.Context) []string {
	refs, _ := s.repo.Git("for-each-ref", "--format=%(refname)", TrackingRoot).Lines(ctx)
	refs = slices.DeleteFunc(append(refs, s.looseRefs(TrackingRoot)...), func(name string) bool { return !model.ValidBranch(name) })
	slices.Sort(refs)
	return slices.Compact(refs)
}

// loggedInFile returns the values in a reflog's file, oldest first. git reads
// no reflog of a broken ref, which is when it is needed.
func (s *Store) loggedInFile(ref string) (ids []model.OID) {
	data, _ := os.ReadFile(s.gitPath("logs/" + ref))
	for line := range strings.Lines(string(data)) {
		if fields := strings.Fields(line); len(fields) > 2 && model.OID(fields[1]).Valid() && !hashOf(model.OID(fields[1])).IsZero() {
			ids = append(ids, model.OID(fields[1]))
		}
	}
	return ids
}

// pastStates returns the values that the state ref is known to have had, oldest first.
func (s *Store) pastStates(ctx context.Context) []model.OID {
	past := s.loggedInFile(StateRef)
	for n, probe := 0, len(past) == 0; probe && n < maxReflogProbes; n++ {
		// Unlike `git reflog`, this reads a reftable's log without reading the commits.
		text, _ := s.repo.Git("rev-parse", "--verify", "--quiet", fmt.Sprintf("%s@{%d}", StateRef, n)).Text(ctx)
		if probe = model.OID(text).Valid(); probe {
			past = slices.Insert(past, 0, model.OID(text))
		}
	}
	tip, _ := s.rawRef(ctx, StateRef)
	if tip == "" && len(past) == 0 {
		tip = s.indexStamp()
	}
	if tip != "" {
		past = append(past, tip)
	}
	// A reflog expires, and then the first parents stand in for it.
	for n := 0; len(past) > 0 && n < maxReflogProbes; n++ {
		parents, _ := s.Parents(ctx, past[0])
		if len(parents) == 0 {
			break
		}
		past = slices.Insert(past, 0, parents[0])
	}
	return slices.Compact(past)
}

// Stored returns the local state as it is, without merging what was fetched.
func (s *Store) Stored(ctx context.Context) (*Snapshot, error) {
	tip, err := s.tip(ctx)
	return s.At(tip), err
}

// CheckFormat fails for a commit that is not a state, or is of a newer format.
func (s *Snapshot) CheckFormat(ctx context.Context) error {
	_, err := s.root(ctx)
	return err
}

// NotesCurrent reports whether the notes are a true copy of a state's receipts.
func (s *Snapshot) NotesCurrent(ctx context.Context) (bool, error) {
	receipts, err := s.lookup(ctx, string(model.KindReceipt))
	if err != nil {
		return false, err
	}
	notes, err := s.store.Resolve(ctx, NotesRef+"^{tree}")
	return notes == receipts || receipts == "" && notes == model.EmptyTree, err
}
