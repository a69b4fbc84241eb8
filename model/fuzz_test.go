package model

import (
	"bytes"
	"runtime"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

// maxAllocation bounds all that reading one record may allocate, garbage included.
const maxAllocation = 48 << 20

// allocated counts for the whole process, so its callers do not run in parallel.
func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// samples returns a valid record of each kind.
func samples() []Record {
	task, by, key := plainTask(0), Actor{ID: "bot/1"}, Key(Digest("key"))
	task.Description, task.Tags, task.DependsOn = "two\nlines\n", []Text{"a", "no"}, []ID{taskID(1)}
	task.Closed = &Closure{Status: StatusDone, Commit: oid("1"), By: by, At: noon()}
	return []Record{
		&task,
		&Claim{Task: task.ID, Holder: by, Nonce: "007", At: noon(), ExpiresAt: noon()},
		&Comment{ID: taskID(1), Task: task.ID, Text: " quoted\n", By: by, At: noon()},
		&Unit{Task: task.ID, Branch: "topic"},
		&Run{ID: taskID(1), Key: key, Gate: "test", Tree: oid("1"), Status: RunFailed, At: noon()},
		&Receipt{Commit: oid("1"), Tree: oid("2"), Task: task.ID, Title: "title", Gates: []Evidence{{Name: "test", Key: key}}, By: by, At: noon()},
		newConflict(ConflictEdit, task.Path(), "title", []byte("a\n"), []byte("b\n")).Stamp(oid("1"), noon()),
	}
}

// inflate repeats a piece until the record is as large as one may be. A fuzzer's own inputs stay far smaller.
func inflate(head, piece string) []byte {
	return []byte(head + strings.Repeat(piece, max(0, MaxRecordSize-len(head))/max(1, len(piece))))
}

// hostile returns beginnings of records, each with a piece that is costly when it is repeated.
func hostile() [][2]string {
	return [][2]string{
		{"x: [", "a,"}, {"x: {", "a,"}, {"x: [", "?,"}, {"x: [", "[],"}, {"x: ", "["}, {"x: ", "{a: "}, {"x:\n", "-\n"}, {"x:\n", "- "}, {"x:\n", "- a\n"},
		{"", "a:\n"}, {"", "?\n"}, {"", "a:\r"}, {"x: 1\n", "#\n\n"}, {"x: 1\n", "---\n"}, {"x: &a [1]\ny: [", "*a,"}, {"x: |\n", " \n"},
		{"x: [\n", "k: a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,\n"}, {"a:\n  b: \"\nk: |\n  \"\n  c: [", "a,"},
		{"x: a\u0085y: [", "a,"}, {"x: |\n a\ry: [", "a,"}, {"- b c: [", "a,"}, {"x: !t [", "a,"}, {"\xff\xfe[\x00", "a\x00,\x00"},
	}
}

func FuzzDecode(f *testing.F) {
	for i, record := range samples() {
		f.Add(uint8(i), encode(f, record))
	}
	for _, parts := range hostile() {
		f.Add(uint8(0), []byte(parts[0]+parts[1]+parts[1]))
	}
	f.Fuzz(func(t *testing.T, kind uint8, data []byte) {
		path := samples()[int(kind)%len(samples())].Path()
		var record Record
		var err error
		if used := allocated(func() { record, err = Decode(path, data) }); used > maxAllocation {
			t.Fatalf("it allocated %d bytes", used)
		}
		if err != nil {
			return
		}
		// What is accepted must survive an edit.
		record.Entry()
		written := encode(t, record)
		if record, err = Decode(path, written); err != nil || !bytes.Equal(encode(t, record), written) {
			t.Fatalf("it was written as:\n%s\nand read back as %+v, %v", written, record, err)
		}
	})
}

func FuzzLargeRecord(f *testing.F) {
	for _, parts := range hostile() {
		f.Add(parts[0], parts[1])
	}
	f.Fuzz(func(t *testing.T, head, piece string) {
		data := inflate(head, piece)
		if used := allocated(func() { _, _ = Decode(KindTask.PathOf(taskID(0)), data) }); used > maxAllocation {
			t.Fatalf("%q and then %q over and over allocated %d MiB", head, piece, used>>20)
		}
	})
}

func FuzzMergeRecord(f *testing.F) {
	for i, record := range samples() {
		data := string(encode(f, record))
		f.Add(uint8(i), []byte(data), []byte(data+"x: [1]\n"), []byte(strings.Replace(data, "bot/1", "bot/2", 1)+"x: {y: 2}\n"))
		f.Add(uint8(i), []byte{}, []byte(data), []byte(strings.Replace(data, "- a", "- b", 1)))
	}
	f.Fuzz(func(t *testing.T, kind uint8, base, local, published []byte) {
		path, files := samples()[int(kind)%len(samples())].Path(), Sides[[]byte]{base, local, published}
		for _, file := range []*[]byte{&files.Base, &files.Local, &files.Published} {
			if len(*file) == 0 {
				*file = nil
			}
		}
		var merged []byte
		var conflicts []Conflict
		if used := allocated(func() { merged, conflicts = MergeRecord(path, files) }); used > 4*maxAllocation {
			t.Fatalf("it allocated %d bytes", used)
		}
		if _, err := Decode(path, merged); err != nil && merged != nil && !bytes.Equal(merged, published) {
			t.Fatalf("the merge made an unreadable record: %v\n%s", err, merged)
		}
		// A conflict that could not be stored would stop every sync.
		for _, conflict := range conflicts {
			stamped := conflict.Stamp(oid("1"), noon())
			if _, err := Decode(stamped.Path(), encode(t, stamped)); err != nil {
				t.Fatalf("%v: %+v", err, conflict)
			}
		}
	})
}

func TestLongTextFullOfPunctuationIsKept(t *testing.T) {
	t.Parallel()
	for _, piece := range []string{"a,", "[{", "- a: [b, c]\n", "'a', ", "\t\"a\",\n", "-,", "?,", "a,\n\n", "a, \n", "😀,"} {
		task := plainTask(0)
		task.Description = Text(strings.Repeat(piece, MaxTextSize/len(piece)))
		task.Extra = Extra{"future-field": {Kind: yaml.ScalarNode, Value: "x" + strings.Repeat(",", MaxTextSize)}}
		data, err := Encode(&task)
		if err != nil {
			t.Errorf("%q: %v", piece, err)
		} else if got, err := Decode(task.Path(), data); err != nil || got.(*Task).Description != task.Description {
			t.Errorf("%q was not read back: %v", piece, err)
		}
	}
}
