// Package interview asks a project about itself: the bank of questions, which
// of them apply, what the repository already answers, and the documents and
// proposals that follow. It fetches nothing and runs nothing.
package interview

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"git-decapod/constitution"
	"git-decapod/internal/text"
	"git-decapod/model"
)

// MaxAnswer is the length in characters of the longest answer.
const MaxAnswer = 2000

// CodeBadAnswer is the code of the error for an answer that a question does not take.
const CodeBadAnswer = "bad_answer"

// The types of answer.
const (
	typeText    = "text"
	typeCommand = "command"
	typePaths   = "paths"
)

// none is what every way of saying "there isn't one" becomes.
const none = "none"

// Answers holds answers by the id of their question.
type Answers map[string]string

// Condition ties an entry of the bank to an answer. With no When it always holds.
type Condition struct {
	When string   `toml:"when,omitempty"`
	Is   []string `toml:"is,omitempty"` // none means any answer but "no" and "none"
}

func (c Condition) holds(answers Answers) bool {
	if len(c.Is) == 0 {
		return c.When == "" || affirms(answers[c.When])
	}
	return indexFold(c.Is, answers[c.When]) >= 0
}

func affirms(answer string) bool { return answer != "" && indexFold([]string{none, "no"}, answer) < 0 }

func indexFold(words []string, word string) int {
	return slices.IndexFunc(words, func(other string) bool { return strings.EqualFold(other, word) })
}

// Question is one entry of the bank.
type Question struct {
	Condition
	ID      string            `toml:"id"`
	Section string            `toml:"section"`
	Title   string            `toml:"title"`
	Ask     string            `toml:"ask"`
	Type    string            `toml:"type"`
	Choices []string          `toml:"choices"`
	Default string            `toml:"default"`
	Detect  string            `toml:"detect"`
	Record  string            `toml:"record"` // the type of its node
	Say     string            `toml:"say"`
	SayFor  map[string]string `toml:"say_for"`
}

// tidy returns an answer in the one form in which it is kept and compared.
func (q Question) tidy(typed string) (string, error) {
	answer := string(model.TidyLine(typed))
	if q.Type == typeText {
		answer = strings.Join(strings.Fields(answer), " ")
	}
	if kind, _, found := model.FindSecret(typed); found {
		return "", q.refuse("name the place where it is kept, and not its value", "holds a secret (%s)", kind)
	}
	switch {
	case answer == "":
		return "", q.refuse("give some words, or use --default or --skip", "is empty")
	case utf8.RuneCountInString(answer) > MaxAnswer:
		return "", q.refuse("shorten it, and add the detail to the document afterwards", "is longer than %d characters", MaxAnswer)
	case text.Line(answer) != answer:
		return "", q.refuse("write it as one line of UTF-8 text", "holds a line break, a control character or bytes that are not text")
	case len(q.Choices) > 0:
		return q.choose(answer)
	case indexFold([]string{none, "no", "n/a", "nothing"}, strings.TrimSuffix(answer, ".")) >= 0:
		return none, nil
	case q.Type == typePaths:
		globs, err := model.ParsePaths(splitPaths(answer))
		if err != nil || len(globs) == 0 {
			return "", q.refuse(`give patterns from the top of the repository, parted by commas, as in "api/**, lib/*.h"`, "is not a list of paths")
		}
		return strings.Join(globs, ", "), nil
	}
	return answer, nil
}

// choose takes a choice, its number, or a beginning that only one choice has.
func (q Question) choose(answer string) (string, error) {
	if i := indexFold(q.Choices, answer); i >= 0 {
		return q.Choices[i], nil
	}
	if n, err := strconv.Atoi(answer); err == nil && n >= 1 && n <= len(q.Choices) && q.numbered() {
		return q.Choices[n-1], nil
	}
	begun := slices.DeleteFunc(slices.Clone(q.Choices), func(choice string) bool {
		return !strings.HasPrefix(strings.ToLower(choice), strings.ToLower(answer))
	})
	if len(begun) == 1 && q.numbered() {
		return begun[0], nil
	}
	return "", q.refuse(constitution.Choose(answer, q.Choices), "is %.80q, which is not one of its choices", answer)
}

// numbered reports whether a number can only mean a place in the list of choices.
func (q Question) numbered() bool {
	return !slices.ContainsFunc(q.Choices, func(choice string) bool { return choice[0] >= '0' && choice[0] <= '9' })
}

func (q Question) refuse(fix, format string, args ...any) error {
	return model.ExitUsage.Errorf(CodeBadAnswer, "the answer to "+q.ID+" "+format, args...).WithFix("%s", fix)
}

// splitPaths parts patterns at the commas that are outside braces.
func splitPaths(answer string) []string {
	var paths []string
	pending := ""
	for part := range strings.SplitSeq(answer, ",") {
		if pending += part; strings.Count(pending, "{") > strings.Count(pending, "}") {
			pending += ","
			continue
		}
		paths, pending = append(paths, strings.TrimSpace(pending)), ""
	}
	return slices.DeleteFunc(append(paths, pending), func(path string) bool { return path == "" })
}

// Key is what the node that records the answer is looked up by.
func (q Question) Key() string { return "interview." + q.ID }

// NodeTypes lists the types of node that an answer may be recorded as.
func NodeTypes() []string {
	return []string{string(model.NodeDecision), string(model.NodeCommitment), "project"}
}

// titleEnd parts a question's title from its answer, in the title of a node.
const titleEnd = ": "

// NodeText words an answer as a node. It has a body only when the title cannot hold the answer.
func (q Question) NodeText(answer string) (title, body string) {
	const longest = 160
	whole := q.Title + titleEnd + answer
	if title = text.Shorten(whole, longest); title != whole {
		body = answer
	}
	return title, body
}

// AnswerIn reads back what NodeText wrote. It is "" for what the question would not take, since nodes come from other clones.
func (q Question) AnswerIn(node model.Node) string {
	_, answer, _ := strings.Cut(string(node.Title), titleEnd)
	if strings.HasSuffix(answer, "…") && node.Body != "" {
		answer = string(node.Body)
	}
	answer, _ = q.tidy(answer)
	return answer
}
