package gitstore

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"io"
)

// encodePack writes the draft's objects as a pack without deltas. go-git's encoder
// has no choice of zlib's level, and the default one clears half a megabyte for each object.
func (d *draft) encodePack(w io.Writer) (err error) {
	const version, flushAt = 2, 32 << 10
	z := deflater{compressFrom: 1 << 10}
	checksum := sha1.New()
	both := io.MultiWriter(w, checksum)
	out := bytes.NewBuffer(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32([]byte("PACK"), version), uint32(len(d.added))))
	for _, object := range d.added {
		// The first byte has the type and four bits of the size. Any more follow as a varint.
		size := uint64(len(object.data))
		header := append(out.AvailableBuffer(), byte(object.kind)<<4|byte(size&0xf))
		if size >>= 4; size > 0 {
			header[0] |= 0x80
			header = binary.AppendUvarint(header, size)
		}
		out.Write(header)
		if err = z.deflate(out, nil, object.data); err == nil && out.Len() >= flushAt {
			_, err = out.WriteTo(both)
		}
		if err != nil {
			return err
		}
	}
	if _, err = out.WriteTo(both); err == nil {
		_, err = w.Write(checksum.Sum(nil))
	}
	return err
}
