package cmd

import (
	"fmt"

	"git-decapod/internal/knowledge"
	"git-decapod/internal/obligations"
	"git-decapod/internal/tasks"
	"git-decapod/internal/text"
	"git-decapod/model"
)

// graphFormats are the ways to print a result that is a graph. none is what a tree says of an empty one.
func graphFormats[Out any](graph func(Out) text.Graph, none string) []format[Out] {
	return []format[Out]{
		{"tree", func(p *printer, out Out) {
			g := graph(out)
			if len(g.Nodes) == 0 {
				p.Line("%s", none)
			}
			g.WriteTree(p, p.Terminal)
		}},
		{"mermaid", func(p *printer, out Out) { graph(out).WriteMermaid(p) }},
		{"dot", func(p *printer, out Out) { graph(out).WriteDOT(p) }},
	}
}

func graphNode[S ~string](id model.ID, status S, title string) text.Node {
	return text.Node{Key: string(id), Name: text.Plain.Of(id.Short()), Status: styled(status), Title: title}
}

func taskGraph(graph tasks.Graph) (g text.Graph) {
	for _, task := range graph.Nodes {
		node := graphNode(task.ID, task.Stage, string(task.Title))
		node.Status = styledStage(task.Stage, task.Waived)
		if task.ID == graph.Focus {
			node.Name.Style = text.Strong
		}
		g.Nodes = append(g.Nodes, node)
	}
	for _, edge := range graph.Edges {
		above, below := edge.Ends()
		drawn := text.Edge{From: string(above), To: string(below), Label: "needs"}
		if edge.Type == tasks.EdgeParent {
			drawn.Label, drawn.Dashed = "part", true
		}
		g.Edges = append(g.Edges, drawn)
	}
	return g
}

func knowledgeGraph(graph knowledge.Graph) (g text.Graph) {
	for _, node := range graph.Nodes {
		g.Nodes = append(g.Nodes, graphNode(node.ID, node.Status, fmt.Sprintf("%s: %s", node.Type, node.Title)))
	}
	for _, edge := range graph.Edges {
		g.Edges = append(g.Edges, text.Edge{From: string(edge.From), To: string(edge.To), Label: string(edge.Type), Dashed: edge.Type == model.EdgeRelatesTo})
	}
	return g
}

func obligationGraph(report obligations.Report) (g text.Graph) {
	present := map[model.ID]bool{}
	for _, o := range report.Obligations {
		g.Nodes, present[o.ID] = append(g.Nodes, graphNode(o.ID, o.Status, string(o.Intent))), true
	}
	for _, o := range report.Obligations {
		for _, id := range o.DependsOn {
			if !present[id] {
				g.Nodes, present[id] = append(g.Nodes, graphNode(id, "missing", "")), true
			}
			g.Edges = append(g.Edges, text.Edge{From: string(o.ID), To: string(id), Label: "needs"})
		}
	}
	return g
}
