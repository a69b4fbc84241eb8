package cmd

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spf13/cobra"

	"git-decapod/internal/text"
)

func TestHelpFitsANarrowTerminal(t *testing.T) {
	t.Parallel()
	forEachCommand(t, func(t *testing.T, c *cobra.Command, _ []string) {
		var shown strings.Builder
		p, help := newPrinter(&shown, nil), c.Short+"\n\n"+c.UsageString()
		p.Width = 60
		printHelp(p, help)
		_ = p.Flush()
		if got, want := strings.Join(strings.Fields(shown.String()), " "), strings.Join(strings.Fields(help), " "); got != want {
			t.Errorf("the words are\n%s\nwant\n%s", got, want)
		}
		for line := range strings.SplitSeq(shown.String(), "\n") {
			if len([]rune(line)) > p.Width && !strings.Contains(line, "git decapod ") {
				t.Errorf("too wide: %s", line)
			}
		}
	})
}

// screen is written by a voice's timers, which hold its lock.
func screen(v *voice) string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.w.(*strings.Builder).String()
}

func TestProgress(t *testing.T) {
	t.Parallel()
	const erase = "\r\x1b[K"
	on := func(w io.Writer) *voice { return &voice{w: w, terminal: true, Redraws: true} }
	for name, c := range map[string]struct {
		change func(*voice)
		shared bool
		lasts  time.Duration
		want   func(string) bool
	}{
		"quick":      {lasts: drawAfter / 2},
		"quiet":      {lasts: time.Minute, change: func(v *voice) { v.heed(true, false) }},
		"in a pipe":  {lasts: time.Minute, change: func(v *voice) { v.terminal = false }},
		"slow":       {lasts: 3 * time.Second, want: func(s string) bool { return strings.Contains(s, " step 2s") && strings.HasSuffix(s, erase) }},
		"dumb":       {lasts: time.Minute, change: func(v *voice) { v.Redraws = false }, want: func(s string) bool { return s == "step…\n" }},
		"may prompt": {lasts: time.Minute, shared: true, change: func(v *voice) { v.Begin("outer") }, want: func(s string) bool { return s == "step…\n" }},
	} {
		synctest.Test(t, func(t *testing.T) {
			v := on(&strings.Builder{})
			if c.change != nil {
				c.change(v)
			}
			done := v.progress(text.Step{What: "step", Shared: c.shared})
			time.Sleep(c.lasts + time.Millisecond)
			done()
			if got := screen(v); c.want == nil && got != "" || c.want != nil && !c.want(got) {
				t.Errorf("%s: shows %q", name, got)
			}
		})
	}
}
