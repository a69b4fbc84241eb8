package cmd

import (
	"fmt"
	"strings"

	"git-decapod/internal/knowledge"
	"git-decapod/internal/text"
	"git-decapod/model"
)

func nodeWas(verb string) func(*printer, knowledge.Node) {
	return func(p *printer, node knowledge.Node) {
		p.Line("%s %s %s: %s", verb, node.Type, node.ID.Short(), node.Title)
	}
}

func nodeStanding(node knowledge.Node) text.Span {
	words, style := []string{string(node.Status)}, styled(node.Status).Style
	if node.Class != "" {
		words = append(words, string(node.Class))
	}
	if node.Stale {
		words, style = append(words, "stale"), text.Caution
	}
	return style.Of(strings.Join(words, ", "))
}

func printNodes(p *printer, nodes []knowledge.Node) {
	if len(nodes) == 0 {
		p.Line("No nodes.")
	}
	p.Table("", func(t *text.Table) {
		for _, node := range nodes {
			t.Row(node.ID.Short(), string(node.Type), nodeStanding(node), node.Heading())
		}
	})
}

func printNode(p *printer, node knowledge.Detail) {
	p.Line("%s  %s", node.ID.Short(), text.Strong.Of(node.Heading()))
	table := text.Table{Terminal: p.Terminal, Indent: "  ", Whole: true}
	kind := string(node.Type)
	if node.Critical {
		kind += ", which changes only by supersession"
	}
	table.Row("id", string(node.ID))
	table.Row("type", kind)
	table.Row("status", nodeStanding(node.Node))
	for i, remark := range []*model.Remark{node.Deprecated, node.Disputed, node.Settled} {
		if remark != nil {
			table.Row([]string{"deprecated", "disputed", "settled"}[i], fmt.Sprintf("%s by %s: %s", p.When(remark.At), remark.By, remark.Reason))
		}
	}
	if len(node.Paths) > 0 {
		table.Row("paths", strings.Join(node.Bounds(), ", "))
	}
	for _, source := range node.Sources {
		table.Row("source", string(source.Ref))
	}
	for _, source := range node.StaleSources {
		table.Row("stale", string(source)+" has changed since it was cited")
	}
	table.Row("added", fmt.Sprintf("%s by %s", p.When(node.CreatedAt), node.CreatedBy))
	table.Write(p)
	if !node.Body.Blank() {
		p.Line("")
		p.Block("  ", string(node.Body))
	}
	if len(node.Edges) > 0 {
		p.Line("")
		self := knowledge.LabelOf(node.Node.Node)
		knowledgeGraph(knowledge.Graph{Nodes: append(node.Neighbours, self), Edges: node.Edges}).WriteTree(p, p.Terminal)
	}
}
