package main

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"

	"git-decapod/gitstore"
	"git-decapod/internal/git"
	"git-decapod/model"
)

const vocabulary = `parser cache index request token session retry timeout schema migration handler queue worker config
	upload export import search filter page limit error warning crash leak slow missing broken empty large stale
	add remove rename split merge check report handle support document when after before without from the a in of`

var epoch = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)

// backlog makes up a project's tasks and nodes. The same size gives the same ones.
type backlog struct {
	*rand.Rand
	entropy *rand.ChaCha8
	words   []string

	tasks []*model.Task

	comments, nodes, runs, outcomes []model.Record
}

// newBacklog has 60% of its tasks closed, 30% with dependencies and 40% with comments.
func newBacklog(size int, landedIn model.OID) *backlog {
	var seed [32]byte
	binary.BigEndian.PutUint64(seed[:], uint64(size))
	entropy := rand.NewChaCha8(seed)
	b := &backlog{Rand: rand.New(entropy), entropy: entropy, words: strings.Fields(vocabulary)}
	for i := range size {
		at := epoch.Add(time.Duration(i) * 5 * time.Minute)
		task := b.task(at)
		if i%10 < 6 {
			b.close(task, landedIn)
		}
		if i > 0 && b.IntN(10) < 3 {
			for range 1 + b.IntN(2) {
				task.DependsOn = append(task.DependsOn, b.tasks[i-1-b.IntN(min(i, 50))].ID)
			}
			task.DependsOn = slices.Compact(task.DependsOn)
		}
		if b.IntN(10) < 4 {
			for range 1 + b.IntN(3) {
				comment := &model.Comment{ID: model.NewID("comment", at, entropy), Task: task.ID, Text: b.text(25), By: task.CreatedBy, At: at}
				b.comments = append(b.comments, comment)
			}
		}
		b.tasks = append(b.tasks, task)
	}
	b.remember()
	return b
}

func (b *backlog) pick(from []string) string { return from[b.IntN(len(from))] }

func (b *backlog) text(words int) model.Text {
	picked := make([]string, words/2+b.IntN(words))
	for i := range picked {
		picked[i] = b.pick(b.words)
	}
	return model.Text(strings.Join(picked, " "))
}

func (b *backlog) task(at time.Time) *model.Task {
	kind := b.pick(model.TaskKinds())
	return &model.Task{
		ID: model.NewID(kind, at, b.entropy), Kind: model.TaskKind(kind), Priority: b.IntN(model.LowestPriority + 1),
		Title: b.text(7), Description: b.text(50), Tags: []model.Text{model.Text(b.pick(b.words[:12]))},
		CreatedBy: model.Person(email), CreatedAt: at,
	}
}

func (b *backlog) close(task *model.Task, landedIn model.OID) {
	at := task.CreatedAt.Add(time.Hour)
	task.Closed = &model.Closure{By: model.Actor{ID: fmt.Sprint("bot/", b.IntN(8))}, At: at}
	if b.IntN(10) == 0 {
		task.Closed.Status, task.Closed.Reason = model.StatusArchived, b.text(6)
		return
	}
	task.Closed.Status, task.Closed.Basis, task.Closed.Commit = model.StatusDone, model.BasisProof, landedIn
	task.Landed = &model.Landing{Commit: landedIn, At: at}
	b.prove(task, landedIn)
}

// prove gives a finished task a run that passed, one in four a failed one before it, and its agent an outcome.
func (b *backlog) prove(task *model.Task, tree model.OID) {
	by, at := task.Closed.By, task.Closed.At
	run := func(status model.RunStatus, exitCode int) {
		id := model.NewID("run", at, b.entropy)
		b.runs = append(b.runs, &model.Run{
			ID: id, Key: model.Key(model.Digest("bench", string(id))), Gate: "test", Tree: tree, Task: task.ID, By: by, At: at,
			Status: status, ExitCode: exitCode, DurationMS: b.Int64N(60_000), Platform: "linux/amd64",
			OutputDigest: fmt.Sprintf("%x", sha256.Sum256([]byte(id))),
		})
	}
	if b.IntN(4) == 0 {
		run(model.RunFailed, 1)
	}
	run(model.RunPassed, 0)
	b.outcomes = append(b.outcomes, &model.Outcome{
		ID: model.NewID("outcome", at, b.entropy), Agent: by.Name(), Kind: model.OutcomeVerified, Task: task.ID, Sequence: int64(len(b.outcomes) + 1), At: at,
	})
}

func withStore(ctx context.Context, p place, use func(*gitstore.Store) error) error {
	repo, err := git.Open(ctx, p.dir, p.env)
	if err != nil {
		return err
	}
	defer repo.Close()
	store, err := gitstore.Open(repo, gitstore.Options{Now: time.Now, Warn: func(message string) { fmt.Fprintln(os.Stderr, message) }})
	if err != nil {
		return err
	}
	defer store.Close()
	return use(store)
}

// supply adds tasks that are ready, and has the index take them in.
func (b *backlog) supply(ctx context.Context, p place, tasks int) error {
	var records []model.Record
	for range tasks {
		records = append(records, b.task(time.Now().UTC()))
	}
	err := withStore(ctx, p, func(store *gitstore.Store) error {
		return store.Update(ctx, gitstore.Op{Name: "todo.add", By: model.Person(email)}, func(tx *gitstore.Tx) error { return tx.Put(records...) })
	})
	if err == nil {
		_, err = p.nextReady(ctx)
	}
	return err
}

// unfinished counts the tasks that are not closed, and those of them that wait for no other.
func (b *backlog) unfinished() (open, ready int) {
	blocking := map[model.ID]bool{}
	for _, task := range b.tasks {
		if blocking[task.ID] = task.Closed == nil; task.Closed == nil {
			open++
			if !slices.ContainsFunc(task.DependsOn, func(id model.ID) bool { return blocking[id] }) {
				ready++
			}
		}
	}
	return open, ready
}
