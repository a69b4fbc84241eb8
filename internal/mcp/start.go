package mcp

import (
	"context"
	"errors"
	"fmt"

	"git-decapod/internal/env"
	"git-decapod/internal/flow"
	"git-decapod/internal/tasks"
	"git-decapod/internal/workspace"
	"git-decapod/model"
)

type startInput struct {
	ID     string   `json:"id,omitempty" jsonschema:"The task. Leave it out for the most urgent ready one."`
	Tags   []string `json:"tags,omitempty" jsonschema:"Without an id, pick only among tasks with all these tags."`
	On     string   `json:"on,omitempty" jsonschema:"Build on this other task's unlanded work."`
	Resume bool     `json:"resume,omitempty" jsonschema:"Take back the task that you held before this server restarted. Needs id."`

	Container bool `json:"container,omitempty" jsonschema:"Run the project's setup in its container, not on the host."`
}

func start(ctx context.Context, c *call, in startInput) (started flow.Started, err error) {
	if in.Resume {
		if c.agent, err = c.inMain(ctx, c.resume, in.ID); err != nil {
			return started, err
		}
	}
	return c.inMain(ctx, c.start, in)
}

func (c *call) start(ctx context.Context, e *env.Env, in startInput) (flow.Started, error) {
	var ticket model.Ticket
	if in.ID != "" {
		// A task that is unknown here may yet come with the fetch, so Start has the last word.
		ticket, _ = ticketOf(ctx, e, in.ID)
	}
	if ticket.Task.State() == model.StateUnlanded && ticket.Worker().Is(c.agent.Actor) {
		return returnTo(ctx, e, in)
	}
	claim := tasks.ClaimInput{ID: in.ID, Tags: in.Tags}
	started, err := flow.Start(ctx, e, flow.StartInput{ClaimInput: claim, On: in.On, Container: in.Container})
	if refusal, ok := errors.AsType[*model.Error](err); ok && refusal.Exit == model.ExitConflict && c.mayResume(ticket.Worker()) {
		err = refusal.WithFix("%s; otherwise: %s", resumeFix(ticket), refusal.Fix)
	}
	return started, err
}

// returnTo is start for the agent's own done task, which a review or a conflict may call it back to.
func returnTo(ctx context.Context, e *env.Env, in startInput) (started flow.Started, err error) {
	ref := tasks.Ref{ID: in.ID}
	if started.Workspace, err = flow.EnsureWorkspace(ctx, e, workspace.EnsureInput{Ref: workspace.Ref(ref), Container: in.Container}); err != nil {
		return started, err
	}
	detail, err := tasks.Show(ctx, e, ref)
	if err != nil {
		return started, err
	}
	briefing, err := flow.Brief(ctx, e, flow.BriefInput{Ref: ref})
	started.Task, started.Brief = detail.Task, briefing.Text
	return started, err
}

// mayResume reports whether the worker is another server's instance of this server's agent.
func (c *call) mayResume(worker model.Actor) bool {
	return !worker.Person && worker.Name() == c.agent.Name() && !worker.Is(c.agent.Actor) && c.served(worker)
}

func resumeFix(ticket model.Ticket) string {
	return fmt.Sprintf("if you were %s before a restart, call start with id %s and resume true", ticket.Worker(), ticket.Task.ID.Short())
}

// resume makes the server the instance that worked on a task, and returns it.
func (c *call) resume(ctx context.Context, e *env.Env, task string) (*instance, error) {
	if task == "" {
		return nil, model.ExitUsage.Errorf("missing_id", "resume needs the task to be named").WithFix("call find_tasks with status claimed, and give its id")
	}
	ticket, err := ticketOf(ctx, e, task)
	if err != nil {
		return nil, err
	}
	worker := ticket.Worker()
	if worker.ID == "" || worker.Is(c.agent.Actor) {
		return c.agent, nil
	}
	if !c.mayResume(worker) {
		return nil, model.ExitDenied.Errorf("not_yours", "task %s is the work of %s, which was no server of %s in this clone", ticket.Task.ID.Short(), worker, c.agent.Name()).
			WithFix("call start without resume")
	}
	if err := c.become(ctx, e, worker); err != nil {
		return nil, err
	}
	return c.identify(nil)
}
