//go:build unix

package board_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"git-decapod/internal/gittest"
)

// faintText lists the text whose contrast with what is behind it is below WCAG's 4.5 to 1.
const faintText = `(() => {
	const pixel = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
	const light = colours => {
		colours.forEach(colour => { pixel.fillStyle = colour; pixel.fillRect(0, 0, 1, 1); });
		const [r, g, b] = [...pixel.getImageData(0, 0, 1, 1).data].map(c => c / 255).map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	const behind = e => e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : [];
	return $$('header *, main *').filter(e => e.checkVisibility() && [...e.childNodes].some(n => n.data?.trim())).filter(e => {
		const back = light(behind(e)), front = light([getComputedStyle(e)[e instanceof SVGElement ? 'fill' : 'color']]);
		return Math.max(back / front, front / back) < 4.5;
	}).map(e => e.outerHTML);
})()`

func testViews(t *testing.T, b *browser, url string, routes map[string]string) {
	expected := map[string][]string{
		"overview": {
			"5 things need you", "Held up3Claimed1Unlanded0Ready1Blocked3Done1", "Date invoices in UTC" + hostile, "-export TZ=Europe/London", "+export TZ=UTC", "+# " + hostile, "ci/<img src=x",
			"git decapod approve", "Which should give way?" + hostile, "git decapod conflict resolve", "ate lint has failed 3 times", "Lapsed lease",
		},
		"tasks":        {"9 tasks", "billing" + hostile, "Blocked", "Landed"},
		"landed":       {"Verified", "Passed", "Failed first", "Old tests held", "is paid." + hostile, hostile + `\u202egnp.exe`, "todo.add", "+title:", "Needed by", "Refund part"},
		"waiting":      {"git decapod approve", "Failed first", "None edited", "Open: "},
		"dependencies": {"9 linked tasks", "9 links", "Close the month from the dashboard" + hostile},
		"obligations":  {"4 obligations", "1 met", "ready to ship" + hostile},
		"decisions":    {"Superseded", "on large orders." + hostile},
		"gates":        {"2 of 3 gates verified", "Stale", "--gate links"},
		"agents":       {"claude", "codex", "Unknown tier", "1 outcome"},
	}
	b.open(url)
	for name, route := range routes {
		b.visit(route)
		b.shows("main", expected[name]...)
		b.is("[window.pwned, $$('img, main script').length, $$('h1').length, $$('.notice').length]", ",0,1,0")
		for width, scheme := range map[int]string{360: "dark", 1360: "light"} {
			b.screen(width, 900, scheme)
			if over := b.eval("Math.max(0, document.documentElement.scrollWidth - document.documentElement.clientWidth)"); over != "0" {
				t.Errorf("at %d px, %s scrolls sideways by %s", width, name, over)
			}
			b.is(faintText, "")
		}
	}
	b.visit("task/nothing")
	b.shows("[role=alert]", "nothing")
	for _, request := range b.requests {
		if !strings.HasPrefix(request, url) && !strings.HasPrefix(request, "data:") {
			t.Errorf("the page asked for %s", request)
		}
	}
	if len(b.requests) == 0 {
		t.Error("not even the page's own request was seen")
	}
}

func testNewProject(t *testing.T, b *browser) {
	repo := gittest.Init(t)
	project{repo.Dir, repo.Env}.sh(t, "git-decapod init && git-decapod board --out board.html")
	b.open("file://" + repo.Dir + "/board.html")
	for route, text := range map[string]string{
		"": "There are no tasks yet", "tasks": "0 tasks", "gates": "No gate is known", "agents": "No agent has worked here",
		"graph/dependencies": "No task depends", "graph/obligations": "no obligations", "graph/decisions": "No decision",
	} {
		b.visit(route)
		b.shows("main", text)
	}
}

func testKeyboard(b *browser, url string) {
	const focused = "document.activeElement"
	b.screen(1360, 900, "light")
	b.open(url)
	b.is("$$('header, nav[aria-label], main, [role=search]').length", "4")
	b.press("Tab")
	b.is(focused+".textContent + getComputedStyle("+focused+").outlineStyle", "Skip to the contentsolid")
	b.press("Enter")
	b.is(focused+".id", "main")

	b.eval("$('.copy').focus()")
	b.press("Enter")
	b.await("$('#toast').textContent === 'Copied'")
	b.is("navigator.clipboard.readText()", b.eval("$('.command code').textContent"))

	// Only a comment has "showed", and a slash that is typed is text.
	b.press("/", "SHOWED /script")
	b.await("$$('.row').length === 1")
	b.is("$('#search').value", "SHOWED /script")
	b.press("ArrowDown", "Enter")
	b.await("$('h1').textContent.startsWith('Apply discounts')")
	b.is(focused+".id", "main")
	b.eval("history.back()")
	b.await("$$('.row').length === 1 && $('#search').value === 'SHOWED /script'")

	b.visit("graph/dependencies")
	b.eval("$('#find').focus()")
	b.press("ledger")
	b.await("$$('.found a').length === 1")
	b.press("Enter", "Enter")
	b.await("$('.node[aria-current]')")
	b.is("$$('.edge.near').length", "3")
}

// testLayout gives the graph's code seeded graphs, cycles and all, too large to draw whole.
func testLayout(t *testing.T, b *browser) {
	var code []byte
	for _, name := range []string{"data", "words", "graph_pick", "graph_layout"} {
		file, err := os.ReadFile("web/" + name + ".js")
		must(t, err)
		code = append(code, file...)
	}
	b.is(fmt.Sprintf(`(() => {
		%s
		let seed = 1;
		const random = n => (seed = seed * 48271 %% 2147483647) %% n;
		for (let round = 0; round < 40; round++) {
			const size = 2 + random(round %% 4 ? 50 : 2000), cyclic = round %% 2;
			const nodes = Array.from({ length: size }, (_, i) => ({ id: 'n' + i }));
			const edges = Array.from({ length: random(3 * size) }, () => [random(size), random(size)])
				.map(ends => cyclic ? ends : ends.sort((a, b) => a - b)).map(([from, to]) => ({ from: 'n' + from, to: 'n' + to }));
			const part = pick(graphOf(nodes, edges), round %% 3 ? undefined : 'n0');
			const { places, routes, width, height } = layOut(part);
			const boxes = [...places.values()], lanes = routes.flatMap(route => route.path.slice(1, -1));
			if (!boxes.length || boxes.length !== part.nodes.length || boxes.length > MAX_NODES || routes.length !== part.edges.length) return round + ': the wrong number';
			if (!boxes.every(({ x, y }) => x >= 0 && x + BOX.width <= width && y >= BOX.height / 2 && y + BOX.height / 2 <= height)) return round + ': out of bounds';
			if (boxes.some(a => boxes.some(b => a !== b && a.x === b.x && Math.abs(a.y - b.y) < BOX.height))) return round + ': boxes overlap';
			if (lanes.some(a => boxes.some(b => a.x === b.x && Math.abs(a.y - b.y) < BOX.height / 2))) return round + ': an edge crosses a box';
			if (!cyclic && routes.some(({ edge }) => places.get(edge.from).x >= places.get(edge.to).x)) return round + ': an edge runs backwards';
		}
		const crossed = [['a', 'y'], ['a', 'x'], ['b', 'y'], ['c', 'x']].map(([from, to]) => ({ from, to }));
		const { places } = layOut({ nodes: [...'abcxy'].map(id => ({ id })), edges: crossed });
		const y = id => places.get(id).y;
		return (y('b') - y('a')) * (y('a') - y('c')) > 0 ? 'sound' : 'a crossing was left';
	})()`, code), "sound")
}

func testLive(t *testing.T, b *browser, p project, url string) {
	b.screen(1360, 400, "light")
	b.open(url + "#/tasks")
	b.press("/", "script", "Enter", "ArrowDown", "ArrowDown")
	const kept = "[document.activeElement.href, $('#search').value, scrollY]"
	b.eval("scrollTo(0, 250)")
	before := b.eval(kept)
	p.sh(t, "git-decapod todo add 'A script that is new' -p 4")
	b.await("$('main').textContent.includes('A script that is new')")
	if b.is(kept, before); !strings.HasSuffix(before, ",script,250") || !strings.Contains(before, "#/task/") {
		t.Errorf("there was nothing to keep: %s", before)
	}

	b.visit("")
	b.eval("$('.fold').open = false")
	// An agent with no task meets one interlock three times, which only its journal knows.
	p.sh(t, `eval "$(git-decapod session acquire --agent stray)"; for i in 1 2 3; do git-decapod assure --op edit --path src/total.sh || :; done`)
	b.await("$('main').textContent.includes('Work outside any task')")
	b.is("$('.fold').open", "false")
	p.sh(t, `rm $(grep -l stray .git/decapod/journal/*)`)

	p.sh(t, "git commit -q --no-verify --allow-empty -m Moved && git push -q --no-verify")
	b.visit("gates")
	b.await(fmt.Sprintf("$('main').textContent.includes(%q)", p.sh(t, "git rev-parse --short=12 HEAD")))
	p.sh(t, "git -C ../other pull -q")
}
