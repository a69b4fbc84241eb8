package model

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

const maxSourceLength = 4096

// Source says where a node's knowledge comes from. Nothing is ever fetched or run for it.
type Source struct {
	Ref Text `json:"ref" yaml:"ref"`
	// Pin is the digest of a file's text when it was cited, and Anchor that of its first line.
	Pin    string `json:"pin,omitempty"    yaml:"pin,omitempty"`
	Anchor string `json:"anchor,omitempty" yaml:"anchor,omitempty"`
	Extra  Extra  `json:"-"                yaml:",inline"`
}

// Citation is a source taken apart.
type Citation struct {
	Scheme      string // file, url, cmd, commit or event
	Target      string
	First, Last int // the lines of a file; zero for all of it
}

// ParseSource checks the form of a source.
func ParseSource(ref string) (Citation, error) {
	scheme, target, _ := strings.Cut(ref, ":")
	c := Citation{Scheme: strings.ToLower(scheme), Target: strings.TrimSpace(target)}
	valid := c.Target != "" && len(ref) <= maxSourceLength && Text(ref).Check("source") == nil
	switch c.Scheme {
	case "file":
		valid = valid && c.parseFile()
	case "url":
		valid = valid && webAddress(c.Target)
	case "cmd", "commit", "event":
	default:
		valid = false
	}
	if !valid {
		return c, ExitUsage.Errorf("bad_source", "%.200q is not a source", ref).
			WithFix("use file:PATH or file:PATH#L10-L20 within the repository, url:https://... without a password, cmd:COMMAND, commit:REV or event:ID")
	}
	return c, nil
}

// webAddress refuses a user's name, which is where a password would be.
func webAddress(address string) bool {
	scheme, rest, _ := strings.Cut(strings.ToLower(address), "://")
	host := rest[:strings.IndexAny(rest+"/", "/?#")]
	return (scheme == "http" || scheme == "https") && host != "" && !strings.ContainsAny(host, "@ \t\n")
}

func (c *Citation) parseFile() bool {
	if file, lines, found := strings.CutLast(c.Target, "#L"); found {
		lines = strings.ReplaceAll(lines, "L", "")
		if !strings.Contains(lines, "-") {
			lines += "-" + lines
		}
		if _, err := fmt.Sscanf(lines+".", "%d-%d.", &c.First, &c.Last); err != nil || c.First < 1 || c.Last < c.First {
			return false
		}
		c.Target = file
	}
	c.Target = path.Clean(c.Target)
	return !path.IsAbs(c.Target) && c.Target != "." && !slices.ContainsFunc(strings.Split(c.Target, "/"), func(part string) bool {
		return part == ".." || strings.EqualFold(part, ".git")
	})
}

func (c Citation) String() string {
	if c.First == 0 {
		return c.Scheme + ":" + c.Target
	}
	return fmt.Sprintf("%s:%s#L%d-L%d", c.Scheme, c.Target, c.First, c.Last)
}

func linesOf(content string) []string {
	return strings.Split(strings.TrimSuffix(withPlainLines(content), "\n"), "\n")
}

// Pin cites a file that has the given content.
func (c Citation) Pin(content string) (Source, error) {
	lines := linesOf(content)
	if c.Last > len(lines) {
		return Source{}, ExitUsage.Errorf("bad_source", "%s has only %d lines", c.Target, len(lines)).WithFix("cite lines that it has")
	}
	if c.First > 0 {
		lines = lines[c.First-1 : c.Last]
	}
	return Source{Ref: Text(c.String()), Pin: Digest(lines...), Anchor: Digest(lines[0])[:8]}, nil
}

// StillIn reports whether a file still has the pinned text. Cited lines may have moved.
func (s Source) StillIn(content string) bool {
	c, _ := ParseSource(string(s.Ref))
	lines := linesOf(content)
	if c.First == 0 {
		return Digest(lines...) == s.Pin
	}
	count := c.Last - c.First + 1
	if c.Last <= len(lines) && Digest(lines[c.First-1:c.Last]...) == s.Pin {
		return true
	}
	// A first line that is everywhere, such as a blank one, must not make this quadratic.
	budget := 1 << 20
	for i := 0; i+count <= len(lines) && budget > 0; i++ {
		if Digest(lines[i])[:8] != s.Anchor {
			continue
		}
		if budget -= count; Digest(lines[i:i+count]...) == s.Pin {
			return true
		}
	}
	return false
}
