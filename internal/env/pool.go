package env

import (
	"context"
	"slices"
	"sync"

	"git-decapod/gitstore"
	"git-decapod/internal/git"
)

const maxIdle = 8

// Pool keeps repositories open between operations, which spares each the
// processes that opening one takes. The zero Pool is ready for use.
type Pool struct {
	mu   sync.Mutex
	idle []pooled

	documents gitstore.DocumentIndex
}

type pooled struct {
	repo    *git.Repo
	store   *gitstore.Store // of the last operation
	dir     string
	environ []string
}

// With hands work an Env of its own, which remembers nothing of earlier operations.
func (p *Pool) With(ctx context.Context, process Process, work func(*Env) error) (err error) {
	kept, found := p.take(process)
	if !found {
		kept = pooled{dir: process.Dir, environ: process.Environ}
		if kept.repo, err = openRepo(ctx, process); err != nil {
			return err
		}
	}
	e, err := over(process, kept.repo)
	if err != nil {
		kept.close()
		return err
	}
	if found {
		e.Store.TakeOver(kept.store)
	}
	kept.store, e.Documents = e.Store, &p.documents
	defer p.put(kept)
	return work(e)
}

func (k pooled) close() {
	if k.repo.Close(); k.store != nil {
		k.store.Close()
	}
}

func (p *Pool) put(kept pooled) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.idle = append(p.idle, kept); len(p.idle) > maxIdle {
		p.idle[0].close()
		p.idle = p.idle[1:]
	}
}

func (p *Pool) take(process Process) (pooled, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.idle, func(k pooled) bool { return k.dir == process.Dir && slices.Equal(k.environ, process.Environ) })
	if i < 0 {
		return pooled{}, false
	}
	kept := p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	current := kept.repo.Current()
	if !current {
		kept.close()
	}
	return kept, current
}

// Close releases the repositories that are not in use.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, k := range p.idle {
		k.close()
	}
	p.idle = nil
	p.documents.Close()
}
