package parallel

import (
	"errors"
	"sync/atomic"
	"testing"
)

func TestResultsComeInOrderUntilTheFirstError(t *testing.T) {
	t.Parallel()
	errJob, errUse := errors.New("job"), errors.New("use")
	const never, many = -1, 40*Batch + 1
	for _, c := range []struct {
		n, jobsFailFrom, useFailsAt, used int
		err                               error
	}{
		{0, never, never, 0, nil},
		{1, never, never, 1, nil},
		{Batch, never, never, Batch, nil},
		{many, never, never, many, nil},
		{many, 0, never, 0, errJob},
		{many, 7 * Batch, never, 7 * Batch, errJob},
		{many, 7 * Batch, 6 * Batch, 6 * Batch, errUse},
	} {
		var begun, ended atomic.Int32
		used := 0
		err := Batches(c.n, func(first, end int) ([2]int, error) {
			begun.Add(1)
			defer ended.Add(1)
			if c.jobsFailFrom != never && first >= c.jobsFailFrom {
				return [2]int{}, errJob
			}
			return [2]int{first, end}, nil
		}, func(span [2]int) error {
			if span[0] != used {
				t.Errorf("%+v: got %v after %d", c, span, used)
			}
			if used == c.useFailsAt {
				return errUse
			}
			used = span[1]
			return nil
		})
		if !errors.Is(err, c.err) || used != c.used {
			t.Errorf("%+v: used %d, with %v", c, used, err)
		}
		if jobs := begun.Load(); jobs != ended.Load() || int(jobs) > used/Batch+1+maxAhead {
			t.Errorf("%+v: %d jobs were begun, and %d have ended", c, jobs, ended.Load())
		}
	}
}
