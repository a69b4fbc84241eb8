package gitstore

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"git-decapod/internal/git"
	"git-decapod/model"
)

// MergeBase returns the best common ancestor of a commit and the merge of the
// others, or "" when they share no history that this clone has.
func (o *Objects) MergeBase(ctx context.Context, commit model.OID, others ...model.OID) (model.OID, error) {
	if slices.Contains(others, commit) {
		return commit, nil
	}
	args := []string{"merge-base", string(commit)}
	for _, other := range others {
		args = append(args, string(other))
	}
	if len(others) == 1 {
		// One being a few commits ahead of the other is the everyday case, and needs no process.
		for _, pair := range [][2]model.OID{{commit, others[0]}, {others[0], commit}} {
			if ahead, err := o.justAhead(ctx, pair[1], pair[0]); ahead || err != nil {
				return pair[0], err
			}
		}
	}
	base, err := o.repo.Git(args...).Text(ctx)
	if git.ExitCode(err) == 1 {
		return "", nil
	}
	return model.OID(base), err
}

// maxWalk is about as many commits as can be read in the time that git takes to start.
const maxWalk = 16

// justAhead looks for an ancestor a short way down a tip's first parents. Only
// its yes is an answer: dates and the limit end the search, and prove nothing.
func (o *Objects) justAhead(ctx context.Context, tip, ancestor model.OID) (bool, error) {
	at, err := o.commit(ctx, tip)
	if err != nil {
		return false, err
	}
	for step := 1; !slices.Contains(at.ParentHashes, hashOf(ancestor)); step++ {
		if step == maxWalk || len(at.ParentHashes) == 0 || o.repo.Shallow {
			return false, nil
		}
		if wanted, err := o.commit(ctx, ancestor); err != nil || at.Committer.When.Before(wanted.Committer.When) {
			return false, err
		}
		if at, err = o.commit(ctx, oidOf(at.ParentHashes[0])); err != nil {
			return false, nil //nolint:nilerr // git's own search follows, and says what is wrong
		}
	}
	return true, nil
}

// Holds reports whether commit is tip or in its history, as far as this clone has it.
func (o *Objects) Holds(ctx context.Context, tip, commit model.OID) (bool, error) {
	if tip == "" || commit == "" {
		return false, nil
	}
	base, err := o.MergeBase(ctx, commit, tip)
	if err != nil {
		if found, failed := o.Resolve(ctx, string(commit)); found == "" && failed == nil {
			return false, nil
		}
		return false, err
	}
	return base == commit, nil
}

// Since returns the commits that tip has and other lacks, the oldest first, with or without the merges.
func (o *Objects) Since(ctx context.Context, other, tip model.OID, merges bool) ([]model.OID, error) {
	// A short line of commits on top of other is the everyday case, and needs no process.
	// Those that a running server has read before cost nothing.
	var line []model.OID
	for at, unread := tip, 0; unread < maxWalk && !o.repo.Shallow; {
		if at == other {
			slices.Reverse(line)
			return line, nil
		}
		if o.cachedCommit(at) == nil {
			unread++
		}
		parents, err := o.Parents(ctx, at)
		if err != nil || len(parents) != 1 {
			break
		}
		line, at = append(line, at), parents[0]
	}
	args := []string{"--reverse", "--date-order", string(tip)}
	if !merges {
		args = append(args, "--no-merges")
	}
	if other != "" {
		args = append(args, "^"+string(other))
	}
	return o.RevList(ctx, args...)
}

// RevList runs `git rev-list` and returns the commits.
func (o *Objects) RevList(ctx context.Context, args ...string) ([]model.OID, error) {
	lines, err := o.repo.Git(append([]string{"--literal-pathspecs", "rev-list"}, args...)...).Lines(ctx)
	commits := make([]model.OID, len(lines))
	for i, line := range lines {
		commits[i] = model.OID(line)
	}
	return commits, err
}

// MergeTree merges two commits without a working tree. When they conflict it
// returns the paths instead of a tree.
func (o *Objects) MergeTree(ctx context.Context, into, from model.OID) (tree model.OID, conflicts []string, err error) {
	records, err := o.repo.Git("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", string(into), string(from)).Records(ctx)
	switch {
	case git.ExitCode(err) == 1 && len(records) > 0:
		return "", records[1:], nil
	case err != nil:
		return "", nil, err
	}
	return model.OID(records[0]), nil, nil
}

// Step is the change from one commit to another.
type Step struct{ From, To model.OID }

// PatchIDs returns git's patch id of each step, by its To. It ignores line
// numbers and context, so a change keeps it through a rebase or a squash.
// A step that changes nothing has none.
func (o *Objects) PatchIDs(ctx context.Context, steps []Step) (map[model.OID]model.OID, error) {
	var request strings.Builder
	for _, step := range steps {
		request.WriteString(strings.TrimSpace(string(step.To)+" "+string(step.From)) + "\n")
	}
	patches, sink := io.Pipe()
	diffed := make(chan error, 1)
	go func() {
		// Past the threshold a file counts by its object id, which spares comparing it line by line.
		diffed <- o.repo.Git("-c", "core.quotePath=true", "-c", "core.bigFileThreshold=4m", "diff-tree", "--stdin", "--root", "--patch",
			"--unified=0", "--full-index", "--no-renames", "--diff-algorithm=myers").Stdin(strings.NewReader(request.String())).Stream(ctx, sink)
		_ = sink.Close()
	}()
	lines, err := o.repo.Git("patch-id", "--stable").Stdin(patches).Lines(ctx)
	_ = patches.Close()
	if err := cmp.Or(err, <-diffed); err != nil {
		return nil, err
	}
	ids := map[model.OID]model.OID{}
	for _, line := range lines {
		patch, commit, _ := strings.Cut(line, " ")
		ids[model.OID(commit)] = model.OID(patch)
	}
	return ids, nil
}

// Renames returns where git sees the files that left one tree turn up in another, by their old paths.
func (o *Objects) Renames(ctx context.Context, from, to model.OID) (map[string]string, error) {
	fields, err := o.repo.Git("diff-tree", "-r", "-z", "--name-status", "--find-renames", "-l10000", "--diff-filter=R", string(from), string(to)).Records(ctx)
	renames := map[string]string{}
	for rename := range slices.Chunk(fields, 3) {
		if len(rename) == 3 {
			renames[rename[1]] = rename[2]
		}
	}
	return renames, err
}
