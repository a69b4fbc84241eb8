package flow

import (
	"context"
	"slices"
	"strings"

	"git-decapod/constitution"
	"git-decapod/internal/docs"
	"git-decapod/internal/text"
)

const (
	briefArticles = 3
	// maxArticleWidth keeps a project's long section from crowding out the other two.
	maxArticleWidth = 900
)

// articles gives the sections of the constitution that bear most on the task's words and paths.
func (b briefer) articles(ctx context.Context) (text.Section, error) {
	query := docs.Query{Paths: b.paths}
	if b.work != nil {
		query.Words = string(b.work.Task.Title + "\n" + b.work.Task.Description)
	}
	hits, err := docs.Best(ctx, b.e, b.rules.Override, query)
	if hits = b.projectFirst(hits); err == nil && len(hits) == 0 {
		// Where nothing in particular applies, how to begin still does.
		hits, err = docs.Best(ctx, b.e, b.rules.Override, docs.Query{Op: "start", Limit: 1})
	}
	section := text.Section{Name: "article section", Heading: "From the constitution:\n", Share: 20}
	var commands []string
	for _, hit := range hits[:min(len(hits), briefArticles)] {
		show := "git decapod docs show " + hit.Article
		if !slices.Contains(commands, show) {
			commands = append(commands, show)
		}
		body := []rune(text.Block(hit.Text))
		if len(body) > maxArticleWidth {
			body = append(body[:maxArticleWidth], []rune("… ("+show+")")...)
		}
		heading := strings.TrimSuffix(hit.Article+": "+hit.Heading, ": ")
		section.Items = append(section.Items, item(heading)+text.Indent("    ", string(body)))
	}
	section.More = strings.Join(commands, "; ")
	return section, err
}

// core gives an agent the first sentence of each "must" in the core articles, which its handshake is about.
func (b briefer) core() (text.Section, error) {
	section := text.Section{Name: "core requirement", Heading: "The constitution's core:\n", More: "git decapod handshake"}
	all, err := constitution.Articles(b.rules.Override)
	for _, article := range all {
		if !article.Core {
			continue
		}
		for _, part := range article.Sections {
			for paragraph := range strings.SplitSeq(part.Text, "\n\n") {
				if duty, must := strings.CutPrefix(strings.Join(strings.Fields(paragraph), " "), "Must: "); must {
					sentence, _, _ := strings.Cut(duty, ". ")
					section.Items = append(section.Items, item(strings.TrimSuffix(sentence, ".")+"."))
				}
			}
		}
	}
	return section, err
}

// projectFirst leads with what the project wrote for these very paths, whether or
// not it shares a word with the task, and drops the project's articles for other paths.
func (b briefer) projectFirst(hits []docs.Hit) []docs.Hit {
	here, elsewhere := map[string]bool{}, map[string]bool{}
	for _, article := range b.rules.Override.Articles {
		if len(b.paths) > 0 && len(article.Paths) > 0 {
			here[article.Name] = slices.ContainsFunc(b.paths, article.Paths.Match)
			elsewhere[article.Name] = article.Project && !article.Paths.Overlaps(b.paths)
		}
	}
	hits = slices.DeleteFunc(hits, func(hit docs.Hit) bool { return elsewhere[hit.Article] })
	if i := slices.IndexFunc(hits, func(hit docs.Hit) bool { return hit.Override && here[hit.Article] }); i > 0 {
		return slices.Concat(hits[i:i+1], hits[:i], hits[i+1:])
	}
	return hits
}
