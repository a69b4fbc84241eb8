package interview

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"git-decapod/internal/text"
	"git-decapod/model"
)

// maxRead is how many bytes are read of any file in the working tree.
const maxRead = 1 << 20

// ReadBank is LoadBank for a working tree, which need not have a BankFile.
func ReadBank(files fs.FS) (Bank, error) {
	data, err := text.ReadStart(files, BankFile, maxRead)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Bank{}, badBank("%w", err).WithFix("make %s a readable file within the repository, or remove it", BankFile)
	}
	return LoadBank(data)
}

func badBank(format string, args ...any) *model.Error {
	return model.ExitUsage.Errorf("bad_interview", format, args...)
}

// A file is a bank as it was written, before its entries are checked.
type file struct {
	Bank
	name string
	text []byte
}

func readFile(name string, data []byte) (file, error) {
	if len(data) > maxBankSize {
		return file{}, badBank("%s is larger than %d KiB", name, maxBankSize>>10).WithFix("shorten it")
	}
	f := file{name: name, text: []byte(text.DecodeLines(data))}
	err := toml.NewDecoder(bytes.NewReader(f.text)).DisallowUnknownFields().Decode(&f.Bank)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return f, f.fail(line, "correct it or remove it; the tables are [[question]], [[gate]] and [[rule]]", "unknown key %.80q", strings.Join(unknown.Errors[0].Key(), "."))
	}
	if err != nil {
		line, problem := 1, strings.TrimPrefix(err.Error(), "toml: ")
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = syntax.Position()
		}
		// The rest of such a message is about our own types.
		problem, _, _ = strings.Cut(problem, " into ")
		return f, f.fail(line, `save it as UTF-8 with straight quotes; an entry starts with [[question]], and has lines like ask = "text" or choices = ["one", "two"]`, "not TOML, or the wrong type of value for its key: %.200s", problem)
	}
	return f, nil
}

func (f file) fail(line int, fix, format string, args ...any) error {
	return badBank("%s:%d: %s", f.name, line, fmt.Sprintf(format, args...)).WithFix("%s", fix)
}

// line finds a key of the nth [[table]], or else that table. The decoder forgets where values came from.
func (f file) line(table string, n int, key string) int {
	var parser unstable.Parser
	parser.Reset(f.text)
	line, seen, within := 0, -1, false
	for parser.NextExpression() {
		node := parser.Expression()
		keys := node.Key()
		keys.Next()
		name, at := strings.ToLower(string(keys.Node().Data)), 1+bytes.Count(f.text[:keys.Node().Raw.Offset], []byte("\n"))
		if node.Kind == unstable.ArrayTable {
			if name == table {
				seen++
			}
			within = name == table && seen == n
		}
		switch {
		case within && name == key && node.Kind == unstable.KeyValue:
			return at
		case name == table && (within || seen < 0):
			line = cmp.Or(line, at)
		}
	}
	return max(line, 1)
}
