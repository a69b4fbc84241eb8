package text

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

// Graph is records and the links between them, ready to be drawn. It may have cycles.
type Graph struct {
	Nodes []Node
	Edges []Edge // one that names no node is left out
}

// Node is one record in a Graph.
type Node struct {
	Key    string // what edges call it
	Name   Span   // what people call it
	Status Span
	Title  string
}

// Edge leads from one node's key to another's. In a tree, To hangs below From.
type Edge struct {
	From, To string
	Label    string
	Dashed   bool
}

// link is an edge between places in Nodes.
type link struct {
	Edge
	from, to int
}

func (g Graph) links() []link {
	places := make(map[string]int, len(g.Nodes))
	for i, node := range g.Nodes {
		places[node.Key] = i
	}
	links := make([]link, 0, len(g.Edges))
	for _, edge := range g.Edges {
		from, starts := places[edge.From]
		if to, ends := places[edge.To]; starts && ends {
			links = append(links, link{edge, from, to})
		}
	}
	return links
}

// longestLabel keeps a title far inside what Graphviz reads as one string.
const longestLabel = 200

// label returns the two lines in a node's box.
func (n Node) label() (head, title string) {
	return Line(n.Name.Text + " (" + n.Status.Text + ")"), Shorten(Line(n.Title), longestLabel)
}

// WriteDOT writes the graph for Graphviz.
func (g Graph) WriteDOT(w io.Writer) {
	// Within quotes, Graphviz still reads escapes such as \N, and HTML's entities.
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace
	fmt.Fprint(w, "digraph {\n  rankdir=LR;\n  node [shape=box];\n")
	for i, node := range g.Nodes {
		head, title := node.label()
		fmt.Fprintf(w, "  n%d [label=\"%s\\n%s\"];\n", i, quoted(head), quoted(title))
	}
	for _, l := range g.links() {
		style := ""
		if l.Dashed {
			style = ", style=dashed"
		}
		fmt.Fprintf(w, "  n%d -> n%d [label=\"%s\"%s];\n", l.from, l.to, quoted(Line(l.Label)), style)
	}
	fmt.Fprint(w, "}\n")
}

// WriteMermaid writes the graph as a Mermaid flowchart.
func (g Graph) WriteMermaid(w io.Writer) {
	fmt.Fprint(w, "flowchart LR\n")
	for i, node := range g.Nodes {
		head, title := node.label()
		fmt.Fprintf(w, "  n%d[\"%s<br>%s\"]\n", i, mermaidText(head), mermaidText(title))
	}
	for _, l := range g.links() {
		arrow := "-->"
		if l.Dashed {
			arrow = "-.->"
		}
		fmt.Fprintf(w, "  n%d %s|\"%s\"| n%d\n", l.from, arrow, mermaidText(Line(l.Label)), l.to)
	}
}

// mermaidText spells by number all but the characters that are known to be inert:
// within quotes, Mermaid still reads HTML, Markdown, formulas, icons and directives.
func mermaidText(s string) string {
	var out strings.Builder
	for i, r := range s {
		// Latin-1's symbols are out too: Mermaid marks its own entities with ° and ¶.
		inert := unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ,'()-/?", r) || r > unicode.MaxLatin1 && unicode.IsGraphic(r) && !unicode.IsSpace(r)
		// Its lexer takes any line that holds "direction TB" for that statement.
		if inert && (r != ' ' || !strings.HasSuffix(s[:i], "direction")) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}
