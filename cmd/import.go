package cmd

import (
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"git-decapod/internal/text"
	"git-decapod/internal/transfer"
	"git-decapod/model"
)

// listedAtMost bounds the notes and the names of fields that an import prints.
const listedAtMost = 20

// importMemory is a goal for the collector, not a limit on the file.
const importMemory = 400 << 20

func (a *app) todoImport() *cobra.Command {
	return command(a, spec[transfer.ImportInput, transfer.Report]{
		use: "import FILE", short: `Import tasks from beads, gh issue list --json or an export; "-" reads standard input`,
		example: "git decapod todo import .beads/issues.jsonl --dry-run\ngit decapod todo import issues.json",
		op:      transfer.Import, print: printImport,
		flags: func(f flagSet, in *transfer.ImportInput) {
			f.BoolVar(&in.DryRun, "dry-run", false, "say what would be imported, and write nothing")
		},
		args: func(args []string, in *transfer.ImportInput) (err error) {
			// Much of what an import allocates lives until its end, so collecting early is time lost.
			debug.SetGCPercent(400)
			debug.SetMemoryLimit(importMemory)
			if args[0] == "-" {
				in.Backlog, err = transfer.Read(a.in)
				return err
			}
			return firstArg(func(in *transfer.ImportInput) *string { return &in.File })(args, in)
		},
		ids: func(report transfer.Report) []model.ID {
			return eachID(func(task transfer.Added) []model.ID { return []model.ID{task.ID} })(report.Added)
		},
	})
}

func printImport(p *printer, r transfer.Report) {
	verb, from := "Imported", ""
	if r.DryRun {
		verb = "Would import"
	}
	if r.Format != "" {
		from = " from " + r.Format
	}
	p.Line("%s %s and %s%s.", verb, text.Count(r.Tasks.Added, "task"), text.Count(r.Comments.Added, "comment"), from)
	if r.Done+r.Archived > 0 {
		p.Line("  %d open, %d done but not verified, %d archived", r.Tasks.Added-r.Done-r.Archived, r.Done, r.Archived)
	}
	if r.Memories.Added > 0 {
		p.Line("  %s from its memories: git decapod federation list --type lesson", text.Count(r.Memories.Added, "lesson"))
	}
	if r.Tasks.Known+r.Comments.Known > 0 {
		p.Line("  Already here, and left as they are: %s and %s", text.Count(r.Tasks.Known, "task"), text.Count(r.Comments.Known, "comment"))
	}
	if r.Tasks.Added+r.Comments.Added+r.Memories.Added > 0 {
		printCounts(p, "Kept as text", r.KeptAsText)
		printCounts(p, "Left out", r.LeftOut)
	}
	if len(r.Notes) > 0 {
		p.Heading("Notes:")
	}
	p.printSome(r.Notes, listedAtMost, func(note transfer.Note) {
		about := note.ID
		if note.Line > 0 {
			about = strings.TrimSuffix(fmt.Sprintf("line %d, %s", note.Line, note.ID), ", ")
		}
		p.Line("  %s", strings.TrimPrefix(about+": "+note.Message, ": "))
	})
	if !r.DryRun && r.Tasks.Added > 0 {
		p.Next("git decapod todo ready")
	}
}

func printCounts(p *printer, heading string, counts map[string]int) {
	var parts []string
	for i, name := range slices.Sorted(maps.Keys(counts)) {
		if i == listedAtMost {
			parts = append(parts, fmt.Sprintf("and %d more", len(counts)-i))
			break
		}
		parts = append(parts, fmt.Sprintf("%.60s (%d)", name, counts[name]))
	}
	if len(parts) > 0 {
		p.Line("  %s: %s", heading, strings.Join(parts, ", "))
	}
}
