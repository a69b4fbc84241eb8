package docs

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"git-decapod/constitution"
	"git-decapod/gitstore"
)

func articlesWith(t *testing.T, override string) []constitution.Article {
	t.Helper()
	o, err := constitution.ParseOverride([]byte(override))
	if err != nil {
		t.Fatal(err)
	}
	articles, err := constitution.Articles(o)
	if err != nil {
		t.Fatal(err)
	}
	return articles
}

func search(t *testing.T, cache string, articles []constitution.Article, q Query) []Hit {
	t.Helper()
	hits, err := rank(t.Context(), nil, cache, articles, q)
	if err != nil {
		t.Error(err)
	}
	return hits
}

func places(hits []Hit) string {
	var all []string
	for _, hit := range hits {
		all = append(all, hit.Article+"/"+hit.Heading)
	}
	return strings.Join(all, ", ")
}

const zoo = "## new: aa\nFeed the zebras.\n" +
	"## new: bb\n```article\nops = ['land']\n```\nFeed the zebras.\n" +
	"## new: cc\n```article\npaths = ['zoo/**']\n```\nFeed the zebras.\n" +
	"## git\n### Café\nGiraffes are grazing.\n"

func TestRanking(t *testing.T) {
	t.Parallel()
	articles, cache := articlesWith(t, zoo), t.TempDir()
	for _, c := range []struct {
		query Query
		want  string
	}{
		{Query{Words: "zebra"}, "aa/, bb/, cc/"},
		{Query{Words: "zebra", Op: "Land", Limit: 3}, "bb/, aa/, cc/"},
		{Query{Words: "zebra", Op: "land", Paths: []string{"./zoo/pen.go"}, Limit: 3}, "cc/, bb/, aa/"},
		{Query{Paths: []string{"zoo/**"}}, "cc/"},
		{Query{Words: "GIRAFFE grazed"}, "git/Café"},
		{Query{Words: "cafe"}, "git/Café"},
		{Query{Words: "\"giraffe* (NEAR: -^\x00 \u0301"}, "git/Café"},
		{Query{Words: "?!"}, ""},
		{Query{Words: strings.Repeat("giraffe ", 100_000)}, "git/Café"},
	} {
		if got := places(search(t, cache, articles, c.query)); got != c.want {
			t.Errorf("%.80v finds %q, want %q", c.query, got, c.want)
		}
	}
}

func TestTheCacheChangesNoAnswer(t *testing.T) {
	t.Parallel()
	articles, cache := articlesWith(t, zoo), filepath.Join(t.TempDir(), "a b?#%é")
	query := Query{Words: "zebra tests"}
	want := search(t, "", articles, query)
	var open gitstore.DocumentIndex
	defer open.Close()
	check := func(when, cache string) {
		if got, err := rank(t.Context(), &open, cache, articles, query); err != nil || len(got) < 4 || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %s (%v), want %s", when, places(got), err, places(want))
		}
	}
	only := func() (string, os.FileInfo) {
		t.Helper()
		entries, err := os.ReadDir(cache)
		if err != nil || len(entries) != 1 {
			t.Fatalf("the cache holds %v (%v)", entries, err)
		}
		info, err := entries[0].Info()
		if err != nil {
			t.Fatal(err)
		}
		return filepath.Join(cache, info.Name()), info
	}
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() { check("built by several at once", cache) })
	}
	group.Wait()
	file, built := only()
	check("cached", cache)
	if _, now := only(); !os.SameFile(built, now) {
		t.Error("a sound index was built again")
	}
	for _, size := range []int64{0, 100, built.Size() / 2} {
		if err := os.Truncate(file, size); err != nil {
			t.Fatal(err)
		}
		check("truncated while open", cache)
		// Under another name, it is as a new process would find it.
		moved := filepath.Join(t.TempDir(), "cache")
		if err := os.Rename(cache, moved); err != nil {
			t.Fatal(err)
		}
		cache, file = moved, filepath.Join(moved, filepath.Base(file))
		check("truncated", cache)
		if _, now := only(); now.Size() != built.Size() {
			t.Errorf("an index cut to %d bytes was not replaced", size)
		}
	}
	check("with nowhere to write", filepath.Join(file, "under-a-file"))

	if err := os.Chtimes(file, time.Time{}, time.Now().AddDate(0, -1, 0)); err != nil {
		t.Fatal(err)
	}
	if hits := search(t, cache, articlesWith(t, ""), Query{Words: "zebra"}); len(hits) > 0 {
		t.Errorf("another text's index gave %s", places(hits))
	}
	if now, _ := only(); now == file {
		t.Error("the old index is still there")
	}
}

func TestAnArticleGathersItsSections(t *testing.T) {
	t.Parallel()
	articles := articlesWith(t, "## new: aa\n### Pen\nZebras.\n## new: bb\n### Pen\nZebras.\n### Yard\nGiraffes.\n### Pond\nZebras.\n")
	if got, want := places(search(t, "", articles, Query{Words: "zebra"})), "bb/Pen, aa/Pen, bb/Pond"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheVocabularyFitsTheSections(t *testing.T) {
	t.Parallel()
	terms, stop := sectionTerms(), strings.Fields(stopWords)
	for _, a := range articlesWith(t, "") {
		for _, section := range a.Sections {
			place := a.Name + "/" + section.Heading
			if terms[place] == "" {
				t.Errorf("%s has no vocabulary", place)
			}
			for word := range strings.FieldsSeq(terms[place]) {
				if slices.Contains(stop, word) {
					t.Errorf("%s lists %q, which is dropped from every search", place, word)
				}
			}
			delete(terms, place)
		}
	}
	for place := range terms {
		t.Errorf("there is no section %s", place)
	}
}
