package gitstore

import (
	"bytes"
	"compress/zlib"
)

// deflater wraps objects in zlib streams, and compresses only those from some size on:
// building a small one's Huffman codes costs more than all else in writing it.
type deflater struct {
	compressFrom int
	byLevel      [zlib.BestSpeed + 1]*zlib.Writer
}

// deflate adds one stream to out.
func (d *deflater) deflate(out *bytes.Buffer, header, data []byte) (err error) {
	// git's own level for loose objects. The default one clears half a megabyte for each.
	level := zlib.BestSpeed
	if len(data) < d.compressFrom {
		level = zlib.NoCompression
	}
	if d.byLevel[level] == nil {
		if d.byLevel[level], err = zlib.NewWriterLevel(nil, level); err != nil {
			return err
		}
	}
	w := d.byLevel[level]
	w.Reset(out)
	for _, part := range [][]byte{header, data} {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return w.Close()
}
