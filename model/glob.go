package model

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Globs are patterns over slash-separated paths, anchored at the top of the
// repository. `*` stays within a directory and `**` crosses them. A pattern
// that matches a directory matches everything in it.
type Globs []string

// ParseGlob returns a pattern in its plain form, without the "./", "/" or
// trailing slash that people add out of habit, and whether it is valid.
func ParseGlob(pattern string) (string, bool) {
	pattern = strings.Trim(strings.TrimPrefix(pattern, "./"), "/")
	if pattern == "." {
		pattern = "**"
	}
	valid := pattern != "" && !strings.HasPrefix(pattern, "!") && doublestar.ValidatePattern(pattern) &&
		!slices.Contains(strings.Split(pattern, "/"), "..")
	return pattern, valid
}

// Match reports whether a pattern matches the path or a directory above it.
func (g Globs) Match(path string) bool {
	for nested := true; nested; path, _, nested = strings.CutLast(path, "/") {
		if g.MatchExactly(path) {
			return true
		}
	}
	return false
}

// MatchExactly reports whether a pattern matches the path itself.
func (g Globs) MatchExactly(path string) bool {
	return slices.ContainsFunc(g, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, path) })
}

// MayMatchUnder reports whether anything inside the directory could match, so
// that a walk can skip the directories where nothing can.
func (g Globs) MayMatchUnder(dir string) bool {
	names := strings.Split(dir, "/")
	return slices.ContainsFunc(g, func(pattern string) bool {
		for i, part := range strings.Split(pattern, "/") {
			// A brace, a class or an escape may hide a slash, and then the parts mean nothing.
			if i == len(names) || strings.Contains(part, "**") || strings.ContainsAny(part, `{[\`) {
				return true
			}
			if !doublestar.MatchUnvalidated(part, names[i]) {
				return false
			}
		}
		return true
	})
}
