package model

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// Limits on what users write.
const (
	MaxTitleLength = 500       // characters
	MaxTextSize    = 256 << 10 // bytes of a description, comment or reason
)

// Text is somebody's own words. It may hold anything, so it is escaped
// wherever it is shown.
type Text string

// MarshalYAML keeps text readable where the encoder is known to round-trip it.
func (t Text) MarshalYAML() (any, error) {
	if !strings.Contains(string(t), "\n") && t != "<<" {
		return string(t), nil
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: string(t), Style: t.style()}, nil
}

// style picks a block for ordinary lines. yaml.v3 loses or misreads leading
// white space and unusual line breaks in a block, so those are quoted.
func (t Text) style() yaml.Style {
	first, _ := utf8.DecodeRuneInString(string(t))
	unusual := func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }
	if !strings.Contains(string(t), "\n") || unicode.IsSpace(first) || strings.ContainsFunc(string(t), unusual) {
		return yaml.DoubleQuotedStyle
	}
	return yaml.LiteralStyle
}

// withPlainLines takes out what an editor adds: a byte order mark, and the CR of each CRLF.
func withPlainLines(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
}

// Tidy gives text from any editor the same line ends, with no byte order mark and no blank lines around it.
func Tidy(text string) Text {
	text = strings.TrimRight(withPlainLines(text), " \t\r\n")
	// The first line keeps its indentation.
	blank := len(text) - len(strings.TrimLeft(text, " \t\n"))
	return Text(text[strings.LastIndexByte(text[:blank], '\n')+1:])
}

// TidyLine is Tidy for a title.
func TidyLine(text string) Text { return Text(strings.TrimSpace(string(Tidy(text)))) }

// Blank reports whether the text is only white space.
func (t Text) Blank() bool { return strings.TrimSpace(string(t)) == "" }

// Check holds a description, comment or reason to the limits.
func (t Text) Check(what string) error {
	if len(t) > MaxTextSize {
		return ExitUsage.Errorf("too_large", "the %s is longer than %d bytes", what, MaxTextSize).
			WithFix("shorten it, or commit it as a file and name that")
	}
	if !utf8.ValidString(string(t)) || strings.ContainsRune(string(t), 0) {
		return ExitUsage.Errorf("bad_text", "the %s is not UTF-8 text", what).WithFix("save it as UTF-8")
	}
	return nil
}

// Require is Check for text that may not be blank.
func (t Text) Require(what string) error {
	if t.Blank() {
		return ExitUsage.Errorf("empty_text", "the %s is empty", what).WithFix("write a few words as the %s", what)
	}
	return t.Check(what)
}

func (t Text) checkTitle() error {
	if length := utf8.RuneCountInString(string(t)); length > MaxTitleLength {
		return ExitUsage.Errorf("too_large", "the title has %d characters; the limit is %d", length, MaxTitleLength).
			WithFix("keep the title short and put the rest in --description")
	}
	return t.Require("title")
}

// ShellWord quotes s, if it needs it, for a command that a user will paste.
func ShellWord(s string) string {
	if s != "" && only(strings.ToLower(s), "abcdefghijklmnopqrstuvwxyz0123456789_-./:@+=,") {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// ValidBranch reports whether name is one that git accepts for a branch, and
// that cannot be taken for an option, a refspec or a revision expression.
func ValidBranch(name string) bool {
	forbidden := func(r rune) bool { return unicode.IsControl(r) || strings.ContainsRune(" ~^:?*[\\", r) }
	if len(name) > 1024 || name == "HEAD" || name == "@" || strings.HasPrefix(name, "-") || strings.HasSuffix(name, ".") ||
		strings.Contains(name, "..") || strings.Contains(name, "@{") || strings.ContainsFunc(name, forbidden) {
		return false
	}
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part[0] == '.' || strings.HasSuffix(part, ".lock") {
			return false
		}
	}
	return true
}
