package gitstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sync/errgroup"

	"git-decapod/internal/git"
	"git-decapod/model"
)

// packAbove is the number of objects past which one pack is cheaper than loose files.
const packAbove = 100

// followAtMost is the number of objects past which a write leaves the index for the next read to bring up to date.
const followAtMost = 1000

// write puts the draft's objects on disk durably, then calls refer, which
// makes a ref reach them.
//
// `git gc --prune=now` deletes every loose object that no ref reached when it
// looked, however new. A pack is out of its reach, so that is what a running gc
// gets, and also one that turns out to have started meanwhile.
func (d *draft) write(ctx context.Context, refer func() error) error {
	if len(d.added) > packAbove || d.objects.collecting() {
		return d.writePack(ctx, refer)
	}
	if err := d.writeLoose(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	} else if err != nil {
		return d.writePack(ctx, refer)
	}
	err := refer()
	if err == nil && (d.objects.collecting() || d.pruned()) {
		return d.writePack(ctx, func() error { return nil })
	}
	if _, failed := errors.AsType[*git.Error](err); (failed || model.HasCode(err, codeMissingObject)) && d.pruned() {
		return d.writePack(ctx, refer)
	}
	return err
}

// collecting reports whether a `git gc` may be running. git itself disbelieves a file this old, which a killed one left.
func (o *Objects) collecting() bool {
	info, err := os.Stat(filepath.Join(o.repo.CommonDir, "gc.pid"))
	return err == nil && time.Since(info.ModTime()) < 12*time.Hour
}

func (d *draft) pruned() bool {
	for hash := range d.added {
		if _, err := os.Stat(d.loosePath(hash)); err != nil {
			return true
		}
	}
	return false
}

func (d *draft) loosePath(hash plumbing.Hash) string {
	name := hash.String()
	return filepath.Join(d.objects.repo.ObjectDir, name[:2], name[2:])
}

// writeLoose syncs the files side by side, so that the disk can commit them together.
func (d *draft) writeLoose() error {
	modes := modesOf(d.objects.repo)
	// A smaller file takes up a block of the disk all the same.
	z := deflater{compressFrom: 4000}
	var group errgroup.Group
	for hash, object := range d.added {
		var data bytes.Buffer
		err := z.deflate(&data, fmt.Appendf(nil, "%s %d\x00", object.kind, len(object.data)), object.data)
		group.Go(func() error {
			if err != nil {
				return err
			}
			return writeDurably(d.loosePath(hash), data.Bytes(), modes)
		})
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("write an object: %w", err)
	}
	return nil
}

// writeDurably replaces any file already there, which may be a truncated one.
func writeDurably(path string, data []byte, modes fileModes) error {
	dir := filepath.Dir(path)
	created, err := modes.mkdir(dir)
	if err != nil {
		return err
	}
	// git's own name for such files, so that its gc sweeps up after a kill.
	file, err := os.CreateTemp(dir, "tmp_obj_")
	if err != nil {
		return err
	}
	if runtime.GOOS == "windows" {
		// It will not replace a read-only file.
		_ = os.Chmod(path, 0o666)
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Chmod(modes.object()), file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
		return err
	}
	if created {
		err = syncDir(filepath.Dir(dir))
	}
	return errors.Join(err, syncDir(dir))
}

// syncDir makes a directory's new names survive a power cut. Windows cannot be asked to.
func syncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// writePack keeps the pack marked, as a fetch does, until a ref reaches it.
func (d *draft) writePack(ctx context.Context, refer func() error) error {
	repo := d.objects.repo
	cmd := repo.Git("-c", "core.fsync=pack,pack-metadata", "index-pack", "--stdin", "--keep="+keepMark)
	// A gc sweeps away temporary files once, and may catch those of one attempt.
	const attempts = 3
	var answer string
	for attempt := 1; ; attempt++ {
		// git indexes the pack while it is being made.
		pack, w := io.Pipe()
		go func() { w.CloseWithError(d.encodePack(w)) }()
		var err error
		answer, err = cmd.Stdin(pack).Text(ctx)
		if _ = pack.Close(); err == nil {
			break
		} else if attempt == attempts {
			return err
		}
	}
	dir := filepath.Join(repo.ObjectDir, "pack")
	// The mark may be a failed attempt's, and then git does not mention it.
	_, name, _ := strings.Cut(answer, "\t")
	defer func() { _ = os.Remove(filepath.Join(dir, "pack-"+name+".keep")) }()
	if err := syncDir(dir); err != nil {
		return err
	}
	return refer()
}
