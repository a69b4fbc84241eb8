package transfer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"git-decapod/internal/text"
	"git-decapod/model"
)

// name is what a file calls a task, in lower case.
type name struct{ tracker, id string }

// item is a task as a file has it. Its links are still names, and only a task of our own has an id.
type item struct {
	at       place
	name     name
	task     model.Task
	here     *model.Task // what an earlier import made of it
	updated  time.Time
	ending   *ending
	links    []link
	comments []remark
	kept     []string // what no field of a task could take
	notes    []Note   // reported if the task is added
}

type ending struct {
	event model.Imported
	by    model.Authority
}

// remark is a comment that has yet to get its id.
type remark struct {
	key  string // what makes it the same one in a later file
	text model.Text
	by   model.Actor
	at   time.Time
	from place
}

func newItem(at place, tracker, id string) *item {
	return &item{
		at: at, name: name{tracker, strings.ToLower(id)},
		task: model.Task{Kind: model.TaskCode, Priority: model.DefaultPriority, Tracker: model.Text(tracker), OldID: model.Text(id)},
	}
}

// label is what messages call the item.
func (it *item) label() string { return cmp.Or(string(it.task.OldID), string(it.task.ID)) }

// keep holds a value as text, and has the report say why.
func (it *item) keep(what, value, code, why string) {
	it.kept = append(it.kept, what+": "+value)
	it.notes = append(it.notes, noteOn(it, code, why+"; it is kept as text"))
}

// keepField is keep for what is too common to be reported line by line.
func (b *Backlog) keepField(it *item, field, value string) {
	it.kept = append(it.kept, field+": "+value)
	b.report.KeptAsText[field]++
}

// keepRest returns, as lines of text, the fields that no reader took.
func (b *Backlog) keepRest(f *fields) (lines []string) {
	for _, m := range f.rest() {
		lines = append(lines, m.name+": "+plain(m.raw))
		b.report.KeptAsText[f.prefix+m.name]++
	}
	return lines
}

// leaveOut takes fields that are a tracker's own bookkeeping, and counts them.
func (b *Backlog) leaveOut(f *fields, names ...string) {
	for _, name := range names {
		if f.take(name) != nil {
			b.report.LeftOut[f.prefix+name]++
		}
	}
}

// prose is a tracker's text as the state can hold it. A NUL becomes the symbol for one.
func prose(s string) model.Text { return model.Tidy(strings.ReplaceAll(s, "\x00", "\u2400")) }

// paragraphs joins the texts that are not empty.
func paragraphs(texts ...model.Text) (all model.Text) {
	for _, text := range texts {
		if all != "" && text != "" {
			all += "\n\n"
		}
		all += text
	}
	return all
}

// oneLine fits s on a line of so many characters, and reports whether that took more than trimming it.
func oneLine(s string, length int) (line model.Text, altered bool) {
	s = string(model.TidyLine(s))
	if altered = strings.ContainsFunc(s, unicode.IsControl); altered {
		s = strings.Join(strings.FieldsFunc(s, func(r rune) bool { return unicode.IsControl(r) || r == ' ' }), " ")
	}
	short := text.Shorten(s, length)
	return model.Text(short), altered || short != s
}

func (it *item) setTitle(title string) {
	line, altered := oneLine(title, model.MaxTitleLength)
	if altered {
		it.keep("title", title, "title", fmt.Sprintf("the title is not one line of up to %d characters", model.MaxTitleLength))
	}
	if it.task.Title = line; line.Blank() {
		it.task.Title = model.Text(cmp.Or(it.label(), "Untitled"))
		it.notes = append(it.notes, noteOn(it, "title", "it has no title, so it is called "+string(it.task.Title)))
	}
}

func (it *item) setAssignee(names string) {
	line, altered := oneLine(names, model.MaxOriginLength/utf8.UTFMax)
	if it.task.Assignee = line; altered {
		it.keep("assignee", names, "assignee", "the assignee does not fit on a line")
	}
}

func (it *item) addTag(label string) {
	tag, altered := oneLine(label, model.MaxTagLength)
	switch {
	case altered:
		it.keep("label", label, "label", fmt.Sprintf("a label is not one line of up to %d characters", model.MaxTagLength))
	case tag == "" || slices.ContainsFunc(it.task.Tags, func(t model.Text) bool { return strings.EqualFold(string(t), string(tag)) }):
	case len(it.task.Tags) == model.MaxTags:
		it.keep("label", label, "label", fmt.Sprintf("a label is past the limit of %d", model.MaxTags))
	default:
		it.task.Tags = append(it.task.Tags, tag)
	}
}

// kindOf returns the kind that a tracker's type or label stands for, or "".
func kindOf(word string) model.TaskKind {
	switch kind := model.TaskKind(strings.ToLower(word)); kind {
	case "task":
		return model.TaskCode
	case "feature", "enhancement":
		return model.TaskFeat
	case "documentation":
		return "docs"
	default:
		if slices.Contains(model.TaskKinds(), string(kind)) {
			return kind
		}
		return ""
	}
}

func (b *Backlog) setKind(it *item, field, word string) {
	if kind := kindOf(word); kind != "" {
		it.task.Kind = kind
	} else if word != "" {
		b.keepField(it, field, word)
	}
}

// actor names a tracker's user so that it cannot be taken for one of our people or agents.
func actor(user, format string) model.Actor {
	const longest = 60 // characters, of up to four bytes
	line, _ := oneLine(strings.NewReplacer("<", "(", ">", ")").Replace(user), longest)
	return model.Person(cmp.Or(string(line), "unknown") + "@" + format)
}

func (it *item) end(done bool, reason string, by model.Actor, at time.Time) {
	if at.IsZero() {
		at = cmp.Or(it.updated, it.task.CreatedAt)
	}
	why := prose(reason)
	if len(why) > partSize {
		it.keep("reason", reason, "long_text", "the reason for closing it is too long")
		why = ""
	}
	it.ending = &ending{model.Imported{Done: done, Reason: why}, model.Authority{Actor: by, Now: at}}
}

// addComment knows a comment by its author, time and words. Its id in the tracker
// would not do: beads numbers comments anew in each clone's database.
func (b *Backlog) addComment(it *item, f *fields, r remark) {
	if len(it.comments) == 0 {
		b.said = map[string]int{}
	}
	r.from, r.at = it.at, cmp.Or(r.at, it.task.CreatedAt)
	stamp := r.at.Format(time.RFC3339)
	said := model.Digest(r.by.ID, stamp, string(r.text))
	r.key = said + strconv.Itoa(b.said[said])
	if r.text = paragraphs(r.text, prose(strings.Join(b.keepRest(f), "\n"))); r.text.Blank() {
		b.report.LeftOut["empty comments"]++
		return
	}
	// Comments are shown by their times, so those of one moment are set apart.
	moment := r.at.Format(time.RFC3339Nano)
	r.at = r.at.Add(time.Duration(b.said[moment]) * time.Microsecond)
	b.said[said]++
	b.said[moment]++
	it.comments = append(it.comments, r)
}

// asText returns all that the item says, but for its comments.
func (it *item) asText() model.Text {
	t := &it.task
	lines := []string{"title: " + string(t.Title), fmt.Sprintf("kind: %s, priority %d", t.Kind, t.Priority)}
	for _, set := range []struct {
		what   string
		values []model.Text
	}{{"tag", t.Tags}, {"check", t.Checks}, {"path", t.Paths}, {"assignee", []model.Text{t.Assignee}}} {
		for _, value := range set.values {
			if value != "" {
				lines = append(lines, set.what+": "+string(value))
			}
		}
	}
	if it.ending != nil {
		lines = append(lines, "closed: "+it.ending.by.Now.Format(time.RFC3339)+" "+string(it.ending.event.Reason))
	}
	for _, l := range it.links {
		lines = append(lines, string(l.kind)+": "+l.shown)
	}
	return paragraphs(prose(strings.Join(append(lines, it.kept...), "\n")), t.Description)
}
