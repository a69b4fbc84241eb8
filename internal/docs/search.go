package docs

import (
	"cmp"
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"

	"git-decapod/constitution"
	"git-decapod/gitstore"
	"git-decapod/internal/env"
	"git-decapod/model"
)

const (
	// A binding multiplies a section's score by one and this much. It adds as
	// much too, so that a bound article is found though no word matches.
	pathBoost = 1.0
	opBoost   = 0.3
)

// Query says what to look for.
type Query struct {
	Words string `json:"words,omitempty"`
	Scope
	Limit int `json:"limit,omitempty"` // 0 means all
}

// Hit is a section that bears on a query.
type Hit struct {
	Article string `json:"id"`
	Title   string `json:"title"`
	constitution.Section
	Score float64 `json:"score"`
}

// Search returns the best sections of the constitution that is in force.
func Search(ctx context.Context, e *env.Env, in Query) ([]Hit, error) {
	if err := env.CheckLimit(in.Limit); err != nil {
		return nil, err
	}
	if len(keywords(in.Words)) == 0 && in.empty() {
		return nil, model.ExitUsage.Errorf("usage", "there is nothing to search for").WithFix("give words that name a subject, or --path or --op")
	}
	articles, _, err := load(ctx, e)
	if err != nil {
		return nil, err
	}
	return rank(ctx, e.Documents, cacheDir(), articles, in)
}

// Best returns the sections that bear most on a query, the best first. The
// same text and query give the same answer, whatever has been cached.
func Best(ctx context.Context, e *env.Env, override constitution.Override, q Query) ([]Hit, error) {
	articles, err := constitution.Articles(override)
	if err != nil {
		return nil, err
	}
	return rank(ctx, e.Documents, cacheDir(), articles, q)
}

func cacheDir() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "decapod", "docs")
}

func rank(ctx context.Context, index *gitstore.DocumentIndex, cache string, articles []constitution.Article, q Query) ([]Hit, error) {
	scope, err := q.parse()
	if err != nil {
		return nil, err
	}
	var documents []gitstore.Document
	terms := sectionTerms()
	for _, a := range articles {
		for _, section := range a.Sections {
			documents = append(documents, gitstore.Document{
				Title: a.Name + " " + a.Title, Heading: section.Heading, Body: section.Text, Terms: terms[a.Name+"/"+section.Heading],
			})
		}
	}
	if index == nil {
		index = new(gitstore.DocumentIndex)
		defer index.Close()
	}
	scores, err := index.Score(ctx, cache, documents, keywords(q.Words))
	if err != nil {
		return nil, err
	}
	hits := []Hit{}
	for _, a := range articles {
		hits = append(hits, hitsIn(a, scores, scope.boost(a))...)
		scores = scores[len(a.Sections):]
	}
	slices.SortStableFunc(hits, bestFirst)
	if q.Limit > 0 {
		hits = hits[:min(len(hits), q.Limit)]
	}
	return hits, nil
}

func bestFirst(a, b Hit) int { return cmp.Compare(b.Score, a.Score) }

// hitsIn scores the sections of one article, given their BM25 scores.
func hitsIn(a constitution.Article, scores []float64, boost float64) []Hit {
	var hits []Hit
	for i, section := range a.Sections {
		if scores[i] > 0 || boost > 0 {
			hits = append(hits, Hit{Article: a.Name, Title: a.Title, Section: section, Score: scores[i]})
		}
	}
	slices.SortStableFunc(hits, bestFirst)
	// A question's words are often spread over an article, so its best section stands for the others too.
	for i := 1; i < len(hits); i++ {
		hits[0].Score += hits[i].Score / float64(i+1)
	}
	for i := range hits {
		// Dividing keeps one article from filling the first places. Rounding hides the last bits, in which processors differ.
		hits[i].Score = math.Round((hits[i].Score*(1+boost)+boost)/float64(i+1)*1000) / 1000
	}
	return hits
}

func (s Scope) boost(a constitution.Article) (boost float64) {
	path, op := s.bindings(a)
	if path {
		boost += pathBoost
	}
	if op {
		boost += opBoost
	}
	return boost
}
