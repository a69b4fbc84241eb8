package text

import (
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// BOM is the byte order mark, for code that keeps one, or meets one past the start of its input.
const BOM = "\ufeff"

// decoder drops a byte order mark, and turns the UTF-16 that one announces into
// UTF-8. All else passes as it is, so that callers can still refuse bad bytes.
func decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// Decoding reads text in whichever encoding an editor or a shell gave it.
func Decoding(in io.Reader) io.Reader { return transform.NewReader(in, decoder()) }

// Decode is Decoding for text at hand. It cannot fail: broken UTF-16 becomes U+FFFD.
func Decode(data []byte) string {
	decoded, _, _ := transform.Bytes(decoder(), data)
	return string(decoded)
}

// DecodeLines is Decode, with LF for each CRLF.
func DecodeLines(data []byte) string { return strings.ReplaceAll(Decode(data), "\r\n", "\n") }
