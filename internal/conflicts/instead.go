package conflicts

import (
	"strings"

	"git-decapod/model"
)

// beyondEditing says what the other value would set that an edit cannot, and
// which command does. Both are empty for a value that an edit can set.
func beyondEditing(c *model.Conflict, other model.Text) (what, instead string) {
	task := c.Subject.Short()
	keep := c.KeepCommand()
	switch kind := model.KindOf(string(c.Record)); {
	case kind == model.KindClaim && c.Kept != "":
		return "a claim", "once its holder has released it: " + via(c, "todo claim "+task)
	case kind == model.KindClaim:
		return "a claim", via(c, "todo reopen "+task+" && git decapod todo claim "+task)
	case kind == model.KindUnit:
		return "a task's branch and what it handed in", via(c, "start "+task)
	case kind == model.KindRun:
		return "a gate's result", via(c, "prove")
	case c.Subject == "" || string(c.Record) != kind.PathOf(c.Subject):
		return aFixedRecord, keep
	case kind == model.KindNode:
		return beyondEditingNode(c, other)
	case kind == model.KindObligation:
		return beyondEditingObligation(c, other)
	case kind != model.KindTask:
		return aFixedRecord, keep
	case c.Field == "landed":
		return "a landing", via(c, "land "+task)
	case c.Field == "closed":
		return "how a task ended", via(c, closingCommand(c, other))
	case c.Field == "id" || c.Field == "created_by" || c.Field == "created_at":
		return "where a task came from", keep
	case c.Field == "" && other == "":
		return "a task's removal", via(c, archiveCommand(task, "It was taken out in another clone"))
	}
	return "", ""
}

const aFixedRecord = "a record that is written once"

// via runs a command, and then closes the conflict.
func via(c *model.Conflict, command string) string {
	return "git decapod " + command + " && " + c.KeepCommand()
}

func beyondEditingNode(c *model.Conflict, other model.Text) (what, instead string) {
	id := c.Subject.Short()
	if c.Cause == model.ConflictImmutable {
		return "the text of a critical node", c.KeepCommand() + "; then, to change it, supersede it: git decapod federation show " + id
	}
	if c.Cause == model.ConflictCycle {
		return "an edge that closes a cycle", c.KeepCommand() + "; to have the edge, first take another out of the cycle: git decapod federation graph " + id
	}
	switch c.Field {
	case "title", "body", "sources", "paths":
		return "", ""
	case "superseded_by":
		// A supersession is for good, but the other successor can follow the published one.
		if kept, lost := model.ValueOf[model.ID](c.Kept), model.ValueOf[model.ID](other); kept.Valid() && lost.Valid() {
			return "a node's successor", via(c, "federation supersede "+kept.Short()+" --by "+lost.Short())
		}
	case "disputed":
		var steps []string
		if c.Kept != "" {
			steps = append(steps, "federation settle "+id+" --reason 'WHY IT STANDS'")
		}
		if other != "" {
			steps = append(steps, "federation dispute "+id+" --reason "+oneWord(model.ValueOf[model.Remark](other).Reason))
		}
		return "a dispute", via(c, strings.Join(steps, " && git decapod "))
	}
	return "who made or ended a node, or why", c.KeepCommand()
}

func beyondEditingObligation(c *model.Conflict, other model.Text) (what, instead string) {
	if bound := model.ValueOf[model.Binding](other); c.Field == "bound" && bound.Base.Valid() && bound.Head.Valid() {
		return "the change that answers an obligation",
			via(c, "obligation bind "+c.Subject.Short()+" --base "+bound.Base.Short()+" --head "+bound.Head.Short())
	}
	return "what an obligation asks, or why it was withdrawn", c.KeepCommand()
}

func closingCommand(c *model.Conflict, other model.Text) string {
	id := c.Subject.Short()
	if other == "" {
		return "todo reopen " + id
	}
	command := "start " + id + " && git decapod finish " + id
	// Any sound task serves to read the closure by.
	trial, err := c.WithValue(model.Task{ID: c.Subject, Title: "trial", Kind: model.TaskCode}, other)
	if err == nil && trial.State() == model.StateArchived {
		command = archiveCommand(id, trial.Closed.Reason)
	}
	if c.Kept != "" {
		return "todo reopen " + id + " && git decapod " + command
	}
	return command
}

func archiveCommand(id string, reason model.Text) string {
	return "todo archive " + id + " --reason " + oneWord(reason)
}

// oneWord quotes a text for a command that has to fit on a line.
func oneWord(text model.Text) string {
	return model.ShellWord(strings.Join(strings.Fields(string(text)), " "))
}
