package cmd

import (
	"git-decapod/internal/tasks"
	"git-decapod/internal/text"
)

// styled colours a status by what it means to the reader. It is for our own words, never a user's.
func styled[S ~string](status S) text.Span {
	style := text.Plain
	switch status {
	case "passed", "verified", "met", "done", "unlanded", "landed", "ok", "fixed", "live", "resolved":
		style = text.Good
	case "failed", "contradicted", "missing", "unreadable", "problem", "dead", "refused":
		style = text.Bad
	case "blocked", "waiting", "waived", "unproven", "unknown", "stale", "disputed", "manual", "lapsed", "reopened":
		style = text.Caution
	case "claimed", "executing":
		style = text.Accent
	case "archived", "superseded", "deprecated", "skipped":
		style = text.Faint
	}
	return style.Of(string(status))
}

// styledStage keeps a task that was closed without proof from looking like one that has it.
func styledStage(stage tasks.Stage, waived bool) text.Span {
	if waived {
		return text.Caution.Of(string(stage) + ", waived")
	}
	return styled(stage)
}
