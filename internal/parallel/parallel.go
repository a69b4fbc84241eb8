// Package parallel spreads a long run of work over the processors.
package parallel

import (
	"iter"
	"runtime"
	"sync"
)

const (
	// Batch is how many items make a job that is worth handing to another processor.
	Batch = 256
	// maxAhead bounds the results that wait in memory for their turn.
	maxAhead = 4
)

// A Job makes one result.
type Job[T any] = func() (T, error)

// InOrder runs jobs side by side, and uses their results in order, until the first error.
// Taking a job and using a result happen on the caller's goroutine, as does a lone job.
func InOrder[T any](jobs iter.Seq[Job[T]], use func(T) error) error {
	var workers sync.WaitGroup
	defer workers.Wait()
	var queue []Job[T]
	settle := func(waiting int) error {
		for ; len(queue) > waiting; queue = queue[1:] {
			result, err := queue[0]()
			if err == nil {
				err = use(result)
			}
			if queue[0] = nil; err != nil {
				return err
			}
		}
		return nil
	}
	for job := range jobs {
		once := sync.OnceValues(job)
		if len(queue) > 0 {
			workers.Go(func() { _, _ = once() })
		}
		queue = append(queue, once)
		if err := settle(min(runtime.GOMAXPROCS(0), maxAhead)); err != nil {
			return err
		}
	}
	return settle(0)
}

// Batches is InOrder for the numbers below n, from first up to end in each job.
func Batches[T any](n int, job func(first, end int) (T, error), use func(T) error) error {
	return InOrder(func(yield func(Job[T]) bool) {
		for first := 0; first < n; first += Batch {
			if !yield(func() (T, error) { return job(first, min(first+Batch, n)) }) {
				return
			}
		}
	}, use)
}
