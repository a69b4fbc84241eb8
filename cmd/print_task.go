package cmd

import (
	"fmt"
	"strings"

	"git-decapod/internal/tasks"
	"git-decapod/internal/text"
	"git-decapod/model"
)

func taskWas(verb string) func(*printer, tasks.Task) {
	return func(p *printer, task tasks.Task) {
		p.Line("%s %s: %s", verb, task.ID.Short(), task.Title)
		if task.Status == model.StatusClaimed {
			p.Line("It is %s.", p.standing(task))
			printPlan(p, task.Task)
		}
	}
}

func closedAs(verb string) func(*printer, tasks.Closed) {
	return func(p *printer, closed tasks.Closed) {
		if taskWas(verb)(p, closed.Task); closed.Waived {
			p.Line("It is %s.", p.standing(closed.Task))
		}
		printRelated(p, "Now ready:", closed.Unblocked)
		if closed.State() == model.StateUnlanded {
			p.Next("git decapod land " + closed.ID.Short())
		}
	}
}

func taskList(none string) func(*printer, []tasks.Task) {
	return func(p *printer, all []tasks.Task) {
		if len(all) == 0 {
			p.Line("%s", none)
		}
		printTasks(p, "", all)
	}
}

func printTasks(p *printer, indent string, all []tasks.Task) {
	p.Table(indent, func(t *text.Table) {
		t.Spare = []int{2} // the kind
		for _, task := range all {
			t.Row(task.ID.Short(), fmt.Sprintf("P%d", task.Priority), string(task.Kind), styledStage(task.Stage(), task.Waived), task.ClaimedBy, string(task.Title))
		}
	})
}

// standing puts a task's status in words.
func (p *printer) standing(task tasks.Task) string {
	switch closed, claim := task.Closed, task.Claim; {
	case task.Waived:
		return fmt.Sprintf("done without proof: %s waived it %s", closed.By, p.When(closed.At))
	case closed != nil && closed.Basis == model.BasisImport:
		return fmt.Sprintf("done %s, before it was imported; not verified", p.When(closed.At))
	case task.Landed != nil:
		return fmt.Sprintf("done by %s, and landed %s in %s", closed.By, p.When(task.Landed.At), task.Landed.Commit.Short())
	case task.State() == model.StateUnlanded:
		return fmt.Sprintf("done by %s %s, and not landed", closed.By, p.When(closed.At))
	case closed != nil:
		return fmt.Sprintf("%s by %s %s", closed.Status, closed.By, p.When(closed.At))
	case claim != nil && claim.Waiting != nil:
		return fmt.Sprintf("claimed by %s, and waiting for a person (%s, %s)", claim.Holder, claim.Waiting.For, p.When(claim.Waiting.At))
	case claim != nil && task.Status == model.StatusOpen:
		return fmt.Sprintf("open; the lease of %s lapsed %s", claim.Holder, p.When(claim.ExpiresAt))
	case claim != nil && claim.ExpiresAt.IsZero():
		return "claimed by " + claim.Holder.ID
	case claim != nil:
		return fmt.Sprintf("claimed by %s; the lease lapses %s", claim.Holder, p.When(claim.ExpiresAt))
	case len(task.BlockedBy) > 0:
		return "open, and blocked"
	}
	return "open, and ready"
}

func printDetail(p *printer, task tasks.Detail) {
	p.Line("%s  %s", task.ID.Short(), text.Strong.Of(string(task.Title)))
	p.Details("  ", func(t *text.Table) {
		row := func(name, value string) {
			if value != "" {
				t.Row(name, value)
			}
		}
		var tags []string
		for _, tag := range task.Tags {
			tags = append(tags, string(tag))
		}
		row("id", string(task.ID))
		row("old id", strings.TrimSuffix(string(task.OldID+" in "+task.Tracker), " in "))
		t.Row("status", styledStage(task.Stage(), task.Waived).Style.Of(p.standing(task.Task)))
		row("assignee", string(task.Assignee))
		if task.Closed != nil {
			row("reason", string(task.Closed.Reason))
		}
		row("kind", fmt.Sprintf("%s, priority %d", task.Kind, task.Priority))
		row("tags", strings.Join(tags, ", "))
		row("parent", task.Parent.Short())
		row("branch", task.Branch)
		row("added", fmt.Sprintf("%s by %s", p.When(task.CreatedAt), task.CreatedBy))
	})
	if !task.Description.Blank() {
		p.Line("")
		p.Block("  ", string(task.Description))
	}
	printPlan(p, task.Task.Task)
	if task.Claim != nil && task.Claim.Waiting != nil {
		p.Heading("It waits for a person:")
		printWait(p, "  ", task.Task)
	}
	printRelated(p, "Depends on:", task.Dependencies)
	printRelated(p, "Needed by:", task.Dependents)
	printRelated(p, "Parts:", task.Children)
	for _, comment := range task.Comments {
		p.Heading("%s, %s:", comment.By, p.When(comment.At))
		p.Block("  ", string(comment.Text))
	}
}

// printPlan never cuts a check short: it is a command that may come to run here.
func printPlan(p *printer, task model.Task) {
	if len(task.Checks) > 0 {
		p.Heading("Checks, which must pass with the change and fail without it:")
	}
	for _, check := range task.Checks {
		p.Line("  %s  %s", model.CheckGate(check).Name, check)
	}
	if len(task.Paths) > 0 {
		p.Paragraph("It may touch only: %s", strings.Join(task.Bounds(), ", "))
	}
}

func printRelated(p *printer, heading string, all []tasks.Related) {
	if len(all) == 0 {
		return
	}
	p.Heading("%s", heading)
	p.Details("  ", func(t *text.Table) {
		for _, task := range all {
			status := styled(task.Status)
			if task.Blocking != "" {
				status = text.Caution.Of("blocks this: " + task.Blocking)
			}
			t.Row(task.ID.Short(), status, string(task.Title))
		}
	})
}
