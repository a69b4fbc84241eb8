package constitution

import (
	"slices"
	"strings"

	"git-decapod/model"
)

// Article is what the constitution says on one subject.
type Article struct {
	Name  string `json:"id"`
	Title string `json:"title"`
	// Core marks the few that bear on every task.
	Core bool `json:"core"`
	// Project marks one that the override adds.
	Project  bool        `json:"project"`
	Paths    model.Globs `json:"paths,omitempty"`
	Ops      []string    `json:"ops,omitempty"`
	Rules    []string    `json:"rules,omitempty"`
	Sections []Section   `json:"sections,omitempty"`
}

// Section is the text under one heading.
type Section struct {
	Heading  string `json:"heading"`
	Text     string `json:"text"`
	Override bool   `json:"override"`
	Line     int    `json:"line,omitempty"` // in the override
}

// Names returns the embedded articles' names, in the order of reading.
func Names() []string {
	return []string{
		"loop", "tasks", "proofs", "escalation", "policy", "git", "review", "testing", "flaky-tests", "debugging",
		"design", "refactoring", "errors", "concurrency", "resilience", "security", "secrets", "auth", "privacy",
		"dependencies", "configuration", "data", "migrations", "apis", "frontend", "shell", "performance", "caching",
		"observability", "ci", "releases", "docs",
	}
}

// Ops returns the operations that an article can be bound to.
func Ops() []string {
	return []string{"start", "design", "edit", "test", "debug", "commit", "prove", "push", "review", "finish", "land", "release"}
}

// ParseOp returns the operation that a user names.
func ParseOp(words string) (string, error) {
	op := ArticleName(words)
	if !slices.Contains(Ops(), op) {
		return "", model.ExitUsage.Errorf("bad_op", "%q is not an operation", words).WithFix("%s", Choose(op, Ops()))
	}
	return op, nil
}

// ArticleName returns a name as people write it in its plain form.
func ArticleName(words string) string {
	return strings.ToLower(strings.Join(strings.Fields(strings.Trim(words, "`*_: \t")), "-"))
}

func articleSchema() *schema {
	return &schema{file: model.OverrideFile, top: fields{
		quoted("title", `"Handling money"`),
		list("paths", `["billing/**"]`),
		list("ops", `["edit", "review"]`),
	}}
}

// bind adds what an article block or front matter says to an article.
func (d *document) bind(a *Article) {
	if title := strings.Join(strings.Fields(d.top.values["title"].text), " "); title != "" {
		a.Title = title
	}
	a.Paths = append(a.Paths, d.globs(d.top.values["paths"])...)
	for _, v := range d.top.values["ops"].items {
		op := strings.ToLower(v.text)
		if !slices.Contains(Ops(), op) {
			d.reject(v, "is not an operation", Choose(op, Ops()))
		}
		a.Ops = append(a.Ops, op)
	}
}
