package cmd

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"git-decapod/internal/parallel"
)

func TestALongListIsPrintedAsOneValue(t *testing.T) {
	t.Parallel()
	for _, length := range []int{0, parallel.Batch, parallel.Batch + 1, 9 * parallel.Batch} {
		list := make([][]int, length)
		for i := range list {
			list[i] = []int{i}
		}
		var out strings.Builder
		p := newPrinter(&out, time.Now)
		want, _ := json.Marshal(list)
		if err := p.JSON(list); err != nil || p.Flush() != nil || out.String() != string(want)+"\n" {
			t.Errorf("%d items: %v, %.80s", length, err, out.String())
		}
	}
}
