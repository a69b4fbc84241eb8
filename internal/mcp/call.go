package mcp

import (
	"context"

	"git-decapod/internal/env"
	"git-decapod/internal/flow"
	"git-decapod/model"
)

// call is one use of a tool.
type call struct {
	*server
	agent *instance
	voice *voice
}

type operation[In, Out any] func(context.Context, *env.Env, In) (Out, error)

func (c *call) runIn[In, Out any](ctx context.Context, dir string, op operation[In, Out], in In) (out Out, err error) {
	process := c.processOf(c.agent)
	process.Dir, process.Voice = dir, c.voice
	err = c.pool.With(ctx, process, func(e *env.Env) (err error) {
		if err = c.agent.keepSession(ctx, e); err == nil {
			out, err = op(ctx, e, in)
		}
		return err
	})
	return out, err
}

// inMain runs an operation in the main checkout.
func (c *call) inMain[In, Out any](ctx context.Context, op operation[In, Out], in In) (Out, error) {
	return c.runIn(ctx, c.process.Dir, op, in)
}

// inWorkspace runs an operation in the agent's own workspace for a task.
func (c *call) inWorkspace[In, Out any](ctx context.Context, task string, op operation[In, Out], in In) (out Out, err error) {
	dir, err := c.inMain(ctx, c.workspaceOf, task)
	if err != nil {
		return out, err
	}
	return c.runIn(ctx, dir, op, in)
}

// nearTask is inWorkspace for an operation that the main checkout also does for.
func (c *call) nearTask[In, Out any](ctx context.Context, task string, op operation[In, Out], in In) (out Out, err error) {
	if task == "" {
		return c.inMain(ctx, op, in)
	}
	dir, err := c.inMain(ctx, c.workspaceOf, task)
	if model.HasCode(err, codeNoWorkspace) {
		dir = c.process.Dir
	} else if err != nil {
		return out, err
	}
	return c.runIn(ctx, dir, op, in)
}

const codeNoWorkspace = "no_workspace"

func (c *call) workspaceOf(ctx context.Context, e *env.Env, task string) (string, error) {
	ticket, err := ticketOf(ctx, e, task)
	if err != nil {
		return "", err
	}
	id := ticket.Task.ID
	if own := flow.OwnWorkspace(e, c.agent.Actor, id); own != nil {
		return own.Path, nil
	}
	none := model.ExitNotFound.Errorf(codeNoWorkspace, "%s has no workspace for task %s", c.agent.Actor, id.Short())
	switch worker := ticket.Worker(); {
	case c.mayResume(worker):
		return "", none.WithFix("%s", resumeFix(ticket))
	case !worker.Is(c.agent.Actor) && (ticket.Task.Closed != nil || ticket.Claim.Live(e.Now())):
		return "", none.WithFix("it is the work of %s; call start without an id for a task of your own", worker)
	}
	return "", none.WithFix("call start with id %s", id.Short())
}

// ticketOf is for finding the way. Whatever is then done reads the task again.
func ticketOf(ctx context.Context, e *env.Env, task string) (model.Ticket, error) {
	state, err := e.State(ctx)
	if err != nil {
		return model.Ticket{}, err
	}
	id, err := e.NamedTask(ctx, state, task)
	if err != nil {
		return model.Ticket{}, err
	}
	return state.ForShowing().Ticket(ctx, id)
}
