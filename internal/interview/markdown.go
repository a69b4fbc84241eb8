package interview

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"git-decapod/internal/text"
)

// answerMark stands for the answer in a question's sentence.
const answerMark = "{answer}"

// A layout says which sections a document holds.
type layout struct {
	file, title, intro string
	sections           []string
}

func layouts() []layout {
	return []layout{
		{"spec.md", "Specification", "What the project is, who it is for, and what it leaves out.", []string{"overview", "purpose"}},
		{"architecture.md", "Architecture", "What the project runs on, how it is divided, and where its data lives.", []string{"runtime", "architecture"}},
		{"security.md", "Security", "What the project has to protect, and how it does so.", []string{"security"}},
		{"operations.md", "Operations", "How the project is tested, delivered and kept running.", []string{"operations"}},
	}
}

// render writes a document, and returns the line that states each answer. No
// such line depends on another answer, so a pin on it lasts until its own changes.
func (l layout) render(s Standing) (body string, lines map[string]string) {
	var b, open strings.Builder
	b.WriteString("# " + l.title + "\n\n" + l.intro + "\n")
	lines = map[string]string{}
	var family []string // the question under the last heading, and its follow-ups
	for _, q := range s.Applies {
		answer := s.Answers[q.ID]
		switch {
		case !slices.Contains(l.sections, q.Section):
		case answer == "":
			open.WriteString("- " + plain(q.Ask) + "\n")
		case slices.Contains(family, q.When):
			if len(family) == 1 {
				b.WriteString("\n")
			}
			family, lines[q.ID] = append(family, q.ID), "- **"+plain(q.Title)+":** "+q.state(answer)
			b.WriteString(lines[q.ID] + "\n")
		default:
			family, lines[q.ID] = []string{q.ID}, q.state(answer)
			b.WriteString("\n## " + plain(q.Title) + "\n\n" + lines[q.ID] + "\n")
		}
	}
	if open.Len() > 0 {
		b.WriteString("\n## Open questions\n\n" + open.String())
	}
	return b.String(), lines
}

// state words an answer as one line of Markdown.
func (q Question) state(answer string) string {
	for special, words := range q.SayFor {
		if special == answer || q.SayFor[answer] == "" && strings.EqualFold(special, answer) {
			return plain(words)
		}
	}
	shown := plain(answer)
	switch {
	case answer == none && q.Say == "":
		return "None."
	case answer == none:
	case q.Type == typeCommand:
		shown = text.WholeCode(answer)
	case q.Type == typePaths:
		paths := splitPaths(answer)
		for i, path := range paths {
			paths[i] = text.WholeCode(path)
		}
		shown = list(paths)
	case len(q.Choices) > 0 && q.Say == "":
		return plain(sentence(answer)) + "."
	}
	say := plain(cmp.Or(q.Say, answerMark))
	if strings.HasSuffix(answer, ".") && q.Type == typeText {
		say = strings.ReplaceAll(say, answerMark+".", answerMark)
	}
	return strings.ReplaceAll(say, answerMark, shown)
}

func sentence(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	return string(unicode.ToUpper(first)) + s[size:]
}

// plain escapes a line of text, wherever Markdown would take it for markup and nowhere else.
func plain(s string) string {
	var b strings.Builder
	runes := []rune(s)
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	for i, r := range runes {
		escaped := strings.ContainsRune("\\`*[]<~", r)
		switch r {
		case '_':
			escaped = !inWord(i-1) || !inWord(i+1)
		case '&':
			escaped = (inWord(i+1) || i+1 < len(runes) && runes[i+1] == '#') && slices.Contains(runes[i:], ';')
		case '#':
			escaped = !inWord(i - 1)
		case '>', '-', '+':
			escaped = i == 0
		}
		if escaped {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return regexp.MustCompile(`^(\d+)([.)]( |$))`).ReplaceAllString(b.String(), `$1\$2`)
}
