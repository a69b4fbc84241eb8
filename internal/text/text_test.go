package text

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"pgregory.net/rapid"
)

func TestShownText(t *testing.T) {
	t.Parallel()
	now := time.Date(2030, 6, 1, 12, 0, 0, 0, time.UTC)
	at := func(d time.Duration) string { return Relative(now.Add(d), now) }
	for i, c := range []struct{ got, want string }{
		{Line("café 日本 👩‍💻"), "café 日本 👩‍💻"},
		{Line("a\x1b[2J\tb\n\u009b\u202e\xff"), `a\x1b[2J\tb\n\u009b\u202e` + "\ufffd"},
		{Block("a\r\n\tb\rc\x07\n"), "a\n\tb\\rc\\a\n"},
		{Output("\x1b[1;31mFAIL\x1b[0m\r\n10%\r100%\r\n"), "FAIL\n100%\n"},
		{Output("\x1b]0;title\x07 cut \x1b[3"), `\x1b]0;title\a cut `},
		{Indent("  ", "a\n\nb"), "  a\n\n  b\n"},
		{Indent("  ", ""), ""},
		{Cut("abcde", 5), "abcde"},
		{Cut("abcdef", 5), "abcd…"},
		{Cut("日本語", 4), "日…"},
		{Cut("e\u0301e\u0301e\u0301", 2), "e\u0301…"},
		{at(0), "just now"},
		{at(20 * time.Second), "in a moment"},
		{at(-5 * time.Minute), "5m ago"},
		{at(2*time.Hour - time.Second), "in 2h"},
		{at(-72 * time.Hour), "3d ago"},
		{at(-90 * 24 * time.Hour), "on 2030-03-03"},
		{Relative(time.Time{}, now), "at an unknown time"},
		{Elapsed(12345 * time.Microsecond), "12ms"},
		{Elapsed(1260 * time.Millisecond), "1.3s"},
		{Elapsed(61400 * time.Millisecond), "1m1s"},
		{Count(1, "gate") + ", " + Count(0, "gate"), "1 gate, 0 gates"},
		{Diff("a\n", "a\n"), ""},
		{Diff("", "a\nb"), "+a\n+b\n"},
		{Diff("1\n2\n3\nold\n4\n5\n6\n", "1\n2\n3\nnew\n4\n5\n6\n"), " 2\n 3\n-old\n+new\n 4\n 5\n"},
		{Diff("a\n1\n2\n3\n4\n5\n6\n", "1\n2\n3\n4\n5\n6\nb\n"), "-a\n 1\n 2\n ...\n 5\n 6\n+b\n"},
	} {
		if c.got != c.want {
			t.Errorf("case %d: got %q, want %q", i, c.got, c.want)
		}
	}
}

func TestNothingActsOnTheTerminal(t *testing.T) {
	t.Parallel()
	const acting = "\x1b\r\b\x00\x7f\u009b\u202e\u2066\u2028"
	pieces := append(strings.Split(acting+"[]0;m\n\t 日é", ""), "\xff", "\xc2", "\x9b")
	rapid.Check(t, func(t *rapid.T) {
		s := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		encoded, _ := json.Marshal(s)
		for _, shown := range []string{Line(s), Block(s), Output(s), string(escapeJSON(encoded))} {
			if strings.ContainsAny(shown, acting) || !utf8.ValidString(shown) {
				t.Fatalf("shown as %q", shown)
			}
		}
		var decoded string
		if err := json.Unmarshal(escapeJSON(encoded), &decoded); err != nil || utf8.ValidString(s) && decoded != s {
			t.Fatalf("JSON gives back %q, %v", decoded, err)
		}
		if cut := Cut(Line(s), 6); uniseg.StringWidth(cut) > 6 || strings.Contains(cut, "\n") {
			t.Fatalf("cut to %q", cut)
		}
	})
}

func TestTableAlignsByColumnsOnScreen(t *testing.T) {
	t.Parallel()
	table := Table{Indent: " ", Width: 30}
	table.Row("日本", "", "short")
	table.Row("a\n", "", strings.Repeat("x", 40))
	var out strings.Builder
	table.Write(&out)
	if want := " 日本  short\n a\\n   " + strings.Repeat("x", 22) + "…\n"; out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}

// The differ numbers lines as characters, and some numbers are not characters.
func TestDiffOfManyLines(t *testing.T) {
	t.Parallel()
	var before strings.Builder
	for i := range 60000 {
		fmt.Fprintf(&before, "%d\n", i)
	}
	got := Diff(before.String(), strings.Replace(before.String(), "\n56000\n", "\nnew\n", 1))
	if want := " 55998\n 55999\n-56000\n+new\n 56001\n 56002\n"; got != want {
		t.Errorf("got %.200q", got)
	}
}
