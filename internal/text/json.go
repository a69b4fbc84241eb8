package text

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/segmentio/encoding/ascii"
)

// NewEncoder writes JSON that is safe on a terminal, and leaves HTML's characters readable.
func NewEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(harmlessJSON{w})
	encoder.SetEscapeHTML(false)
	return encoder
}

// harmlessJSON relies on an encoder's writing each value whole.
type harmlessJSON struct{ io.Writer }

func (w harmlessJSON) Write(data []byte) (int, error) {
	_, err := w.Writer.Write(escapeJSON(data))
	return len(data), err
}

// escapeJSON escapes, in encoded JSON, the harmful characters that encoders let through.
func escapeJSON(data []byte) []byte {
	suspect := func(r rune) bool { return r >= 0x7f && harmful(r) }
	if ascii.ValidPrint(bytes.TrimSpace(data)) || !bytes.ContainsFunc(data, suspect) {
		return data
	}
	var out []byte
	for _, r := range string(data) {
		if suspect(r) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}
