package transfer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strings"
	"time"
)

// fields are an object's members. A reader takes those that it knows, in any
// letter case, so what is left over is known too. The first problem sticks.
type fields struct {
	prefix  string // the way to the object, for messages
	members []member
	problem *error
}

type member struct {
	name string
	raw  []byte
}

func fieldsOf(object []byte, prefix string, problem *error) *fields {
	parts := valuesIn(object)
	f := &fields{prefix: prefix, problem: problem, members: make([]member, len(parts)/2)}
	for i := range f.members {
		f.members[i] = member{plain(parts[2*i]), parts[2*i+1]}
	}
	return f
}

// valuesIn returns the elements of an array, or the keys and values of an object, which is known to be valid JSON.
func valuesIn(data []byte) [][]byte {
	values := make([][]byte, 0, 32)
	decoder := newDecoder(bytes.NewBuffer(data))
	_, _ = decoder.ReadToken()
	for decoder.PeekKind() != jsontext.KindEndArray && decoder.PeekKind() != jsontext.KindEndObject {
		value, err := decoder.ReadValue()
		if err != nil {
			break
		}
		// The decoder's own slice lasts only until its next read.
		end := int(decoder.InputOffset())
		values = append(values, data[end-len(value):end])
	}
	return values
}

func (f *fields) find(name string) int {
	return slices.IndexFunc(f.members, func(m member) bool { return len(m.name) == len(name) && strings.EqualFold(m.name, name) })
}

func (f *fields) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return f.find(name) >= 0 })
}

func (f *fields) fail(name, want string) {
	*f.problem = cmp.Or(*f.problem, fmt.Errorf("%q is not %s", f.prefix+name, want))
}

// take removes a member and returns its value: nil when it is absent or null.
func (f *fields) take(name string) []byte {
	i := f.find(name)
	if i < 0 {
		return nil
	}
	raw := f.members[i].raw
	if f.members = slices.Delete(f.members, i, i+1); string(raw) == "null" {
		return nil
	}
	return raw
}

// plain returns a string's content, and any other value as compact JSON.
func plain(raw []byte) string {
	if len(raw) > 0 && raw[0] == '"' {
		text, _ := jsontext.AppendUnquote(nil, raw) // half a surrogate pair becomes U+FFFD
		return string(text)
	}
	var out bytes.Buffer
	_ = json.Compact(&out, raw) // it has been checked
	return out.String()
}

// text takes a string, or a number as it is spelled.
func (f *fields) text(name string) string { return f.scalar(name, f.take(name)) }

func (f *fields) scalar(name string, raw []byte) string {
	if len(raw) > 0 && (raw[0] == '{' || raw[0] == '[') {
		f.fail(name, "text")
	}
	return plain(raw)
}

// word is text for an id or a name.
func (f *fields) word(name string) string { return strings.TrimSpace(f.text(name)) }

// whole is word for a number, which a tool in between may have written as 2.0.
func (f *fields) whole(name string) string { return strings.TrimSuffix(f.word(name), ".0") }

// when takes a time, in UTC. It is zero when there is none.
func (f *fields) when(name string) time.Time {
	value := f.word(name)
	if value == "" {
		return time.Time{}
	}
	value = strings.Replace(strings.ToUpper(value), " ", "T", 1)
	t, err := time.Parse(time.RFC3339, value)
	if err != nil {
		t, err = time.Parse("2006-01-02T15:04:05Z0700", value)
	}
	if t = t.UTC(); err != nil || t.Year() < 1 || t.Year() > 9999 {
		f.fail(name, "a time with its zone, such as 2030-01-02T15:04:05Z")
	}
	return t
}

// list takes an array's elements.
func (f *fields) list(name string) [][]byte {
	raw := f.take(name)
	if raw != nil && raw[0] == '[' {
		return slices.DeleteFunc(valuesIn(raw), func(element []byte) bool { return string(element) == "null" })
	}
	if raw != nil {
		f.fail(name, "a list")
	}
	return nil
}

// object returns the members of a value that was taken. An absent one has none.
func (f *fields) object(name string, raw []byte) *fields {
	if raw != nil && raw[0] == '{' {
		return fieldsOf(raw, f.prefix+name+".", f.problem)
	}
	if raw != nil {
		f.fail(name, "an object")
	}
	return &fields{problem: f.problem}
}

// rest returns the members that were not taken and say something, by name.
func (f *fields) rest() []member {
	f.members = slices.DeleteFunc(f.members, func(m member) bool {
		return len(m.raw) < 64 && slices.Contains([]string{"", "null", "[]", "{}"}, plain(m.raw))
	})
	slices.SortStableFunc(f.members, func(a, b member) int { return strings.Compare(a.name, b.name) })
	return f.members
}

// dropUnset takes out members that a tracker writes even when they are 0 or false.
func (f *fields) dropUnset(names ...string) {
	for _, name := range names {
		if i := f.find(name); i >= 0 && (string(f.members[i].raw) == "0" || string(f.members[i].raw) == "false") {
			f.take(name)
		}
	}
}
