package text

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rivo/uniseg"
	"pgregory.net/rapid"
)

func hostile() *rapid.Generator[string] {
	pieces := []string{"\x1b[31m", "\x1b[0m", "\n", "日本", "👩‍💻", "e\u0301", " ", "word", "%s", "`", "``", "|", `\`, `"`, "<b>", "@a", "#1;", "&lt;", "direction TB"}
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30), func(parts []string) string { return strings.Join(parts, "") })
}

func TestColourChangesNothingButColour(t *testing.T) {
	t.Parallel()
	ours := regexp.MustCompile("\x1b\\[32m([^\x1b]*)\x1b\\[0m")
	rapid.Check(t, func(t *rapid.T) {
		a, b, width, whole := hostile().Draw(t, "a"), hostile().Draw(t, "b"), rapid.IntRange(60, 160).Draw(t, "width"), rapid.Bool().Draw(t, "whole")
		show := func(colour bool) (line, rows string) {
			table := Table{Width: width, Colour: colour, Whole: whole}
			table.Row("7k2m9qd", Good.Of("passed"), a, b)
			table.Row("7k2m9qd", Good.Of(b), "", a)
			var out strings.Builder
			table.Write(&out)
			return table.Sprintf("%-9s|%q|%[1]s|%[3]s|%03d", Good.Of(a), b, b, 7), out.String()
		}
		line, rows := show(false)
		colouredLine, colouredRows := show(true)
		if got := ours.ReplaceAllString(colouredLine, "$1"); got != line || strings.Contains(line+rows, "\x1b") {
			t.Fatalf("%q in colour, %q without", colouredLine, line)
		}
		trailing := regexp.MustCompile(` +\n`)
		if got := trailing.ReplaceAllString(ours.ReplaceAllString(colouredRows, "$1"), "\n"); got != trailing.ReplaceAllString(rows, "\n") || got == colouredRows {
			t.Fatalf("%q in colour, %q without", colouredRows, rows)
		}
		for row := range strings.SplitSeq(strings.TrimSuffix(rows, "\n"), "\n") {
			if !whole && (uniseg.StringWidth(row) > width || !strings.HasPrefix(row, "7k2m9qd")) {
				t.Fatalf("%q does not fit %d columns", row, width)
			}
		}
	})
}

func TestNarrowTable(t *testing.T) {
	t.Parallel()
	table := Table{Width: 48, Spare: []int{1}}
	table.Row("7k2m9qd", "refactor", "somebody@example.com", "A title that is too long for its column")
	var out strings.Builder
	table.Write(&out)
	if want := "7k2m9qd  somebody@exa…  A title that is too lon…\n"; out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}

func TestWrap(t *testing.T) {
	t.Parallel()
	for s, want := range map[string]string{
		"one two three four": "one two|three|four", "a /very/long/path b": "a|/very/long/path|b", "日本語の文章": "日本語|の文章", "": "",
	} {
		if got := strings.Join(Wrap(s, 7), "|"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func numbered(nodes int, edges ...[2]int) (g Graph) {
	for i := range nodes {
		g.Nodes = append(g.Nodes, Node{Key: strconv.Itoa(i), Name: Plain.Of(strconv.Itoa(i)), Status: Plain.Of("open")})
	}
	for _, edge := range edges {
		g.Edges = append(g.Edges, Edge{From: strconv.Itoa(edge[0]), To: strconv.Itoa(edge[1]), Label: "to"})
	}
	return g
}

func TestTreeShowsEachEdgeOnceAndEveryNode(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		const nodes = 12
		edges := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) [2]int {
			from := rapid.IntRange(0, nodes-1).Draw(t, "from")
			return [2]int{from, (from + rapid.IntRange(1, nodes).Draw(t, "step")) % nodes}
		}), 0, 40).Draw(t, "edges")
		var out strings.Builder
		numbered(nodes, edges...).WriteTree(&out, Terminal{})
		if got := strings.Count(out.String(), "─ to "); got != len(edges) {
			t.Fatalf("%d edges in\n%s", got, &out)
		}
		for i := range nodes {
			if !strings.Contains(strings.ReplaceAll("\n"+out.String(), "\n", " "), fmt.Sprintf(" %d  open", i)) {
				t.Fatalf("no node %d in\n%s", i, &out)
			}
		}
	})
}

// Drawn naively, a ladder doubles with each rung, and a chain's indent grows without end.
func TestTreeOfALongLadderIsLinear(t *testing.T) {
	t.Parallel()
	const nodes = 10000
	var edges [][2]int
	for i := range nodes - 2 {
		edges = append(edges, [2]int{i, i + 1}, [2]int{i, i + 2})
	}
	var out strings.Builder
	numbered(nodes, edges...).WriteTree(&out, Terminal{})
	if got := strings.Count(out.String(), "─ to "); got != len(edges) || out.Len() > 80*len(edges) {
		t.Errorf("%d edges in %d bytes", got, out.Len())
	}
}

func TestTitlesStayInsideTheirQuotes(t *testing.T) {
	t.Parallel()
	dot := regexp.MustCompile(`(?m)^  n0 \[label="0 \(open\)\\n(?:[^"\\&\n]|\\["\\]|&amp;)*"\];$`)
	mermaid := regexp.MustCompile(`^flowchart LR\n  n0\["0 \(open\)<br>(?:[\w ]|[^\x00-\x7f]|#\d+;)*"\]\n$`)
	rapid.Check(t, func(t *rapid.T) {
		g := numbered(1)
		g.Nodes[0].Title = hostile().Draw(t, "title")
		var asDOT, asMermaid strings.Builder
		g.WriteDOT(&asDOT)
		g.WriteMermaid(&asMermaid)
		if !dot.MatchString(asDOT.String()) || !mermaid.MatchString(asMermaid.String()) || strings.Contains(asMermaid.String(), "direction ") {
			t.Fatalf("%s%s", &asDOT, &asMermaid)
		}
	})
}

func TestMarkdown(t *testing.T) {
	t.Parallel()
	for i, c := range []struct{ got, want string }{
		{Code("@ada <b> #1\n"), "`@ada <b> #1\\n`"},
		{Code("`a` ```"), "`` `a` ``` ``"},
		{Code(strings.Repeat("`", 90)), "` " + strings.Repeat("`", 90) + " `"},
		{Code("  "), ""},
		{MarkdownRow(Code(`a|b\|c\\|d`), ""), "| `a\\|b\\\\\\|c\\\\\\|d` |  |"},
	} {
		if c.got != c.want {
			t.Errorf("case %d: got %s, want %s", i, c.got, c.want)
		}
	}
}
