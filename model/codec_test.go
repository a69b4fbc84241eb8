package model

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"gopkg.in/yaml.v3"
	"pgregory.net/rapid"
)

// TestMain seeds the properties, so that a run repeats. -rapid.seed=0 tries new cases.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func noon() time.Time { return time.Date(2030, 1, 2, 12, 0, 0, 0, time.UTC) }

func taskID(n int) ID { return DerivedID("code", fmt.Sprint(n)) }

func oid(digit string) OID { return OID(strings.Repeat(digit, 40)) }

func plainTask(n int) Task {
	return Task{ID: taskID(n), Title: "title", Kind: TaskCode, CreatedBy: Person("dev@example.com"), CreatedAt: noon()}
}

func pick[T any](t *rapid.T, label string, values ...T) T {
	return rapid.SampledFrom(values).Draw(t, label)
}

func encode(t rapid.TB, record Record) []byte {
	t.Helper()
	data, err := Encode(record)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func decodeTask(t rapid.TB, data []byte) *Task {
	t.Helper()
	record, err := Decode(KindTask.PathOf(taskID(0)), data)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, data)
	}
	return record.(*Task)
}

// awkwardText joins the pieces that YAML gives a meaning to with any others.
func awkwardText() *rapid.Generator[Text] {
	pieces := rapid.SampledFrom([]string{
		"a: b", "no", "1e3", "<<", "~", "null", "0x1F", "1_000", "2030-01-02", "1:30", "=", "--help", "---", "...", "- ", "? ", "#", " #", "|", ">", "&a", "*a", "!!",
		"%", "@", "`", "'", `"`, `\`, "{", "[", ",", " ", "  ", "\t", "\n", "\n", "\n\n", "\r", "\r\n", "\x1b", "\x7f", "\u0085", "\u00a0", "\u2028", "\u2029",
		"\ufeff", "\ufffd", "\uffff", "é", "😀", "word", strings.Repeat("long line ", 20),
	})
	return rapid.Map(rapid.SliceOfN(rapid.OneOf(pieces, pieces, rapid.StringN(1, 3, -1)), 0, 6), func(parts []string) Text {
		return Text(strings.ReplaceAll(strings.Join(parts, ""), "\x00", ""))
	})
}

func TestAnyValidTextRoundTrips(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		text, task := awkwardText().Draw(t, "text"), plainTask(0)
		task.Description = text
		task.Closed = &Closure{Status: StatusArchived, Reason: text, By: Actor{ID: pick(t, "agent", "no", "1e3", "null", "0", "2030-01-02")}, At: noon()}
		for _, use := range []func(*Task){func(task *Task) { task.Title = text }, func(task *Task) { task.Tags = []Text{text} }} {
			next := task
			if use(&next); next.Validate() == nil {
				task = next
			}
		}
		if got := decodeTask(t, encode(t, &task)); !reflect.DeepEqual(*got, task) {
			t.Fatalf("got %#v from:\n%s", got, encode(t, &task))
		}
	})
}

func TestEveryKindRoundTrips(t *testing.T) {
	t.Parallel()
	id, by, key := taskID(0), Actor{ID: "bot/1"}, Key(Digest("key"))
	gates := []Evidence{{Name: "1e3", Key: key}}
	for _, record := range []Record{
		&Claim{Task: id, Holder: by, Nonce: "007", At: noon(), Lease: time.Hour, ExpiresAt: noon().Add(1), TakenFrom: Person("ada")},
		&Comment{ID: taskID(1), Task: id, Text: "two\nlines\n", By: by, At: noon()},
		&Unit{Task: id, Branch: "no", Submitted: &Submission{Commit: oid("1"), Tree: oid("0"), From: oid("e"), Gates: gates, By: by, At: noon()}},
		&Run{ID: taskID(1), Key: key, Gate: "test", Tree: oid("1"), Status: RunFailed, ExitCode: -1, Replaces: []ID{id}, At: noon()},
		&Receipt{Commit: oid("1"), Tree: oid("2"), Task: id, Title: "<<", Gates: gates, By: by, At: noon()},
		newConflict(ConflictEdit, KindTask.PathOf(id), "title", make([]byte, MaxRecordSize), []byte("\xff")).Stamp(oid("1"), noon()),
	} {
		if got, err := Decode(record.Path(), encode(t, record)); err != nil || !reflect.DeepEqual(got, record) {
			t.Errorf("%s: got %.300v, %v", record.Path(), got, err)
		}
	}
}

func TestUnknownFieldsSurviveAnEdit(t *testing.T) {
	t.Parallel()
	task := plainTask(0)
	task.Closed = &Closure{Status: StatusDone, At: noon()}
	stored := string(encode(t, &task))
	rapid.Check(t, func(t *rapid.T) {
		quoted := fmt.Sprintf("%+q", awkwardText().Draw(t, "text"))
		value := pick(t, "value", quoted, "["+quoted+", 1.50, ~]", "{deep: {er: ["+quoted+"]}, empty: }", "", "yes # why", "2030-01-02",
			"' a\n\n     b'", "a\n\n     b", ">\n     a\n\n      b", "|2\n      a\n     b", "!custom x", "[a, # why\n     b]")
		before := stored + "  inner: " + value + "\nouter: " + value + "\n"
		edited := decodeTask(t, []byte(before))
		edited.Priority = 3
		after := encode(t, edited)
		decodeTask(t, after)
		type unknown struct {
			Outer  any
			Closed struct{ Inner any }
		}
		var want, got unknown
		if err := firstProblem(yaml.Unmarshal([]byte(before), &want), yaml.Unmarshal(after, &got)); err != nil || !reflect.DeepEqual(got, want) ||
			!strings.Contains(string(after), "inner:") || !strings.Contains(string(after), "outer:") {
			t.Fatalf("%v:\n%s\nbecame:\n%s", err, before, after)
		}
	})
}

func TestDecodeRefuses(t *testing.T) {
	t.Parallel()
	task, other := plainTask(0), plainTask(1)
	good := string(encode(t, &task))
	for name, data := range map[string]string{
		"empty": "", "a list": "- a", "unparsable": "{", "misplaced": string(encode(t, &other)),
		"alias": good + "x: &a 1\ny: *a", "merge key": good + "<<: {priority: 1}", "quoted merge key": good + `"<<": 1`,
		"repeated key": good + "title: again", "bad id": good + "parent: ../x", "two documents": good + "---\nx: 1",
		"deep":  good + "x: " + strings.Repeat("[", 20) + strings.Repeat("]", 20),
		"wide":  good + "x: [" + strings.Repeat("1,", maxRecordNodes) + "]",
		"large": good + strings.Repeat("#", MaxRecordSize),
	} {
		if _, err := Decode(task.Path(), []byte(data)); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
	if got := decodeTask(t, []byte("\ufeff"+strings.ReplaceAll(good, "\n", "\r\n"))); !reflect.DeepEqual(*got, task) {
		t.Errorf("with a BOM and CRLF: %+v", got)
	}
}

func TestEncodeRefusesWhatCouldNotBeReadBack(t *testing.T) {
	t.Parallel()
	for code, spoil := range map[string]func(*Task){
		"bad_email": func(task *Task) { task.CreatedBy = Person("<dev@example.com>") },
		"bad_text":  func(task *Task) { task.Description = "\xff" },
		"bad_tag":   func(task *Task) { task.Tags = []Text{"a\nb"} },
		"too_large": func(task *Task) { task.Description = Text(strings.Repeat("\x01", MaxTextSize)) },
	} {
		task := plainTask(0)
		spoil(&task)
		if _, err := Encode(&task); !HasCode(err, code) {
			t.Errorf("got %v, want %s", err, code)
		}
	}
}
