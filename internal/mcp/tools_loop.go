package mcp

import (
	"context"

	"git-decapod/internal/flow"
	"git-decapod/internal/proofs"
	"git-decapod/internal/tasks"
)

type statusInput struct {
	ID string `json:"id,omitempty" jsonschema:"A task of yours, to see what is uncommitted and proven in its workspace."`
}

// gated is what every tool that runs gates takes.
type gated struct {
	ID           string `json:"id" jsonschema:"The task."`
	AcceptChecks bool   `json:"accept_checks,omitempty" jsonschema:"Run check commands that came from another clone. Read them first."`
}

func (g gated) ref() tasks.Ref { return tasks.Ref{ID: g.ID} }

func (g gated) running() proofs.Running { return proofs.Running{AcceptChecks: g.AcceptChecks} }

type proveInput struct {
	gated
	Gates []string `json:"gates,omitempty" jsonschema:"Run only these gates."`
	Force bool     `json:"force,omitempty" jsonschema:"Also run gates that have already passed."`
}

type finishInput struct {
	gated
	Land bool `json:"land,omitempty" jsonschema:"Land it too, once it is done."`
}

type escalateInput struct {
	ID     string `json:"id" jsonschema:"The task."`
	Reason string `json:"reason" jsonschema:"What is in the way, what you tried, and what a person must decide."`
}

func loopTools() []offer {
	return []offer{
		tool[statusInput, flow.Overview]{
			name: "status", readOnly: true,
			description: "Say who you are, which tasks are yours, ready, unlanded or waiting for a person, and what to do next. Runs no gate.",
			run: func(ctx context.Context, c *call, in statusInput) (flow.Overview, error) {
				if in.ID != "" {
					return c.inWorkspace(ctx, in.ID, flow.Status, struct{}{})
				}
				overview, err := c.inMain(ctx, flow.Status, struct{}{})
				if err != nil || overview.Ongoing() == "" {
					return overview, err
				}
				// The server cannot be told to change directory, and the next step is known only there.
				return c.nearTask(ctx, string(overview.Ongoing()), flow.Status, struct{}{})
			},
		},
		tool[startInput, flow.Started]{
			name: "start", run: start,
			description: "Claim a task and get its workspace (a git worktree) and brief. Call it before changing any file, " +
				"then edit and commit only under workspace.path. Calling it again for your own task is safe.",
		},
		tool[proveInput, proofs.Report]{
			name: "prove",
			description: "Run the project's gates on your task's workspace, uncommitted work included, and record the results. " +
				"A failure comes with the end of the gate's output. Gates that have passed on the same files are skipped. May take minutes.",
			run: func(ctx context.Context, c *call, in proveInput) (proofs.Report, error) {
				return c.inWorkspace(ctx, in.ID, flow.Prove, proofs.ProveInput{Gates: in.Gates, Force: in.Force, Running: in.running()})
			},
		},
		tool[finishInput, flow.Outcome]{
			name: "finish",
			description: "Prove what is missing, push the branch and mark your task done. Commit everything first. " +
				"Unless verified is true the task is not done: follow fix, and call it again.",
			run: func(ctx context.Context, c *call, in finishInput) (flow.Outcome, error) {
				return c.inWorkspace(ctx, in.ID, flow.Finish, flow.FinishInput{Ref: in.ref(), Land: in.Land, Running: in.running()})
			},
		},
		tool[gated, flow.Outcome]{
			name: "land",
			description: "Merge a done task with the default branch, prove the merge, and push it to that branch. " +
				"Tasks that depend on it become ready. Skip it where the project merges by pull request.",
			run: func(ctx context.Context, c *call, in gated) (flow.Outcome, error) {
				return c.nearTask(ctx, in.ID, flow.Land, flow.LandInput{Ref: in.ref(), Running: in.running()})
			},
		},
		tool[escalateInput, tasks.Task]{
			name: "escalate",
			description: "Hand your task to a person when it cannot honestly be done, as when its checks contradict the tests. " +
				"Your work, evidence and claim are kept. Always better than getting round a gate.",
			run: func(ctx context.Context, c *call, in escalateInput) (tasks.Task, error) {
				return c.nearTask(ctx, in.ID, tasks.Escalate, tasks.EscalateInput{ID: in.ID, Reason: in.Reason})
			},
		},
	}
}
