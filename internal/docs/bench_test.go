package docs

import (
	"testing"

	"git-decapod/constitution"
	"git-decapod/gitstore"
)

func BenchmarkSearch(b *testing.B) {
	for name, cache := range map[string]string{"cached": b.TempDir(), "uncached": ""} {
		b.Run(name, func(b *testing.B) {
			var index gitstore.DocumentIndex
			defer index.Close()
			for b.Loop() {
				articles, err := constitution.Articles(constitution.Override{})
				if err != nil {
					b.Fatal(err)
				}
				if hits, err := rank(b.Context(), &index, cache, articles, Query{Words: "how do I rename a column without downtime"}); err != nil || len(hits) == 0 {
					b.Fatal(hits, err)
				}
			}
		})
	}
}
