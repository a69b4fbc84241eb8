package gitstore

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"unicode"

	"git-decapod/model"
)

// maxScored is the most matches that a search scores. Words that more records
// hold tell little about any of them, and scoring each would take far longer.
const maxScored = 500

// A corpus is the full-text table that one search looks through. Its row numbers are those of the records.
type corpus string

const (
	corpusOfTasks corpus = "task_words"
	corpusOfNodes corpus = "node_words"

	corpusColumns = ` USING fts5(title, body, content='', contentless_delete=1, tokenize='unicode61 remove_diacritics 2');`
)

// corpusOf is "" for the kinds that are not searched.
func corpusOf(kind model.RecordKind) corpus {
	switch kind {
	case model.KindTask, model.KindComment:
		return corpusOfTasks
	case model.KindNode:
		return corpusOfNodes
	}
	return ""
}

// hits is a subquery for the numbers n of the records that hold some words, the best first
// and some twice. It yields them one by one, so a query reads little more than it lists.
type hits struct {
	statement
	scored bool
}

func (s *Snapshot) hits(ctx context.Context, in corpus, words string) (*hits, error) {
	holding := ` FROM ` + string(in) + `(?)`
	terms, probed := searchTerms(words, "*"), searchTerms(words, "")
	// Looking for the start of a word reads all its matches, which is worth doing twice only for a lone one.
	if len(strings.Fields(words)) == 1 {
		probed = terms
	}
	var probe statement
	probe.add(fmt.Sprintf(`SELECT rowid%s LIMIT 1 OFFSET %d`, holding, maxScored), probed)
	beyond, err := s.collect(ctx, &probe, func(rows *sql.Rows, n *int64) error { return rows.Scan(n) })
	h := &hits{scored: len(beyond) == 0}
	// A LIMIT makes SQLite keep the order of a subquery.
	if h.scored {
		h.add(`SELECT rowid AS n, bm25(`+string(in)+`, 5, 1) AS score`+holding+` ORDER BY score LIMIT -1`, terms)
		return h, err
	}
	newest := `SELECT n FROM (SELECT rowid AS n` + holding + ` ORDER BY rowid DESC LIMIT -1)`
	h.add(newest+` UNION ALL `+newest+` UNION ALL `+newest+` LIMIT -1`, `title: (`+probed+`)`, probed, terms)
	return h, err
}

// finish ends a statement that selects from the hits, as "hit". The query's own order settles ties.
func (h *hits) finish(st *statement, q Query) {
	if h.scored {
		st.add(`ORDER BY hit.score, ` + q.order())
	}
	st.limit(q)
}

// searchTerms asks for every word; with the suffix "*", as the start of a word. Quoting keeps
// anything that a user types from being read as the search's own syntax.
func searchTerms(words, suffix string) string {
	terms := []string{`""`}
	for word := range strings.FieldsFuncSeq(words, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		terms = append(terms, `"`+strings.ReplaceAll(word, `"`, `""`)+`"`+suffix)
	}
	return strings.Join(terms, " ")
}
