package gitstore

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"git-decapod/internal/parallel"
	"git-decapod/model"
)

func TestTaskFilters(t *testing.T) {
	t.Parallel()
	c := alone(t)
	same(t, "no state", c.titles())
	closed := func(status model.Status, commit model.OID) func(*model.Task) {
		return func(task *model.Task) { task.Closed = &model.Closure{Status: status, Commit: commit} }
	}
	after := func(id model.ID) func(*model.Task) {
		return func(task *model.Task) { task.DependsOn = []model.ID{id} }
	}
	urgent := newTask("urgent", func(task *model.Task) {
		task.Priority, task.Kind, task.Tags = 0, model.TaskBug, []model.Text{"Été", "ui"}
	})
	unlanded := newTask("unlanded", closed(model.StatusDone, model.EmptyTree))
	archived := newTask("archived", closed(model.StatusArchived, ""))
	tasks := []*model.Task{
		newTask("mine", func(task *model.Task) { task.Parent, task.Tags = urgent.ID, []model.Text{"ui"} }), newTask("theirs"), urgent, unlanded, archived,
		newTask("waits", after(unlanded.ID)), newTask("freed", after(archived.ID)), newTask("orphan", after(newTask("absent").ID)),
	}
	for i, task := range tasks {
		task.CreatedAt = frozen().Add(time.Duration(i) * time.Second)
		task.Description = "common"
	}
	c.add(tasks...)
	check(t, c.claim(tasks[0].ID, "bot/1"))
	c.put(&model.Claim{Task: tasks[1].ID, Holder: model.Person("Ada@example.com"), Nonce: "n"})

	unfinished, later := Query{States: []string{model.StateUnfinished}}, frozen().Add(time.Hour)
	link := func(name, value string) Query { return Query{Links: []model.Link{{Name: name, Value: value}}} }
	for name, test := range map[string]struct {
		query TaskQuery
		want  string
	}{
		"all":          {TaskQuery{}, "urgent mine theirs unlanded archived waits freed orphan"},
		"limit":        {TaskQuery{Limit: 2}, "urgent mine"},
		"newest":       {TaskQuery{Newest: true, Limit: 2}, "orphan freed"},
		"id":           {TaskQuery{ID: archived.ID}, "archived"},
		"parent":       {TaskQuery{Owner: urgent.ID}, "mine"},
		"states":       {TaskQuery{States: []string{model.StateArchived, model.StateUnlanded}}, "unlanded archived"},
		"tag":          {TaskQuery{Query: link(model.LinkTag, "UI")}, "urgent mine"},
		"accented tag": {TaskQuery{Query: link(model.LinkTag, "été")}, "urgent"},
		"kind":         {TaskQuery{Query: link(model.LinkKind, "bug")}, "urgent"},
		"dependents":   {TaskQuery{Query: link(model.LinkDependsOn, string(unlanded.ID))}, "waits"},
		"priority":     {TaskQuery{Priority: new(0)}, "urgent"},
		"ready":        {TaskQuery{Query: unfinished, Claimed: new(false), Blocked: new(false)}, "urgent freed"},
		"lapsed":       {TaskQuery{Query: unfinished, Claimed: new(false), Blocked: new(false), Now: later}, "urgent mine freed"},
		"blocked":      {TaskQuery{Blocked: new(true)}, "waits orphan"},
		"claimed":      {TaskQuery{Claimed: new(true)}, "mine theirs"},
		"still held":   {TaskQuery{Claimed: new(true), Now: later}, "theirs"},
		"instance":     {TaskQuery{Holder: "bot/1"}, "mine"},
		"agent's name": {TaskQuery{Holder: "bot"}, "mine"},
		"other agent":  {TaskQuery{Holder: "Bot"}, ""},
		"person":       {TaskQuery{Holder: "ada@EXAMPLE.com"}, "theirs"},
	} {
		same(t, name, c.ranked(test.query), strings.Fields(test.want)...)
		// A search starts from another table, and must filter alike.
		want := len(c.list(test.query))
		if test.query.Words = "common"; len(c.list(test.query)) != want {
			t.Errorf("%s, with words: got %v, want %s", name, c.ranked(test.query), test.want)
		}
	}
	same(t, "blockers", c.list(TaskQuery{Blocked: new(true)})[0].BlockedBy, unlanded.ID)
	if claim := c.list(TaskQuery{Holder: "bot"})[0].Claim; claim.Holder.ID != "bot/1" || !claim.ExpiresAt.Equal(later) {
		t.Errorf("listed claim: %+v", claim)
	}
}

func TestSearch(t *testing.T) {
	t.Parallel()
	c := alone(t)
	remarked := newTask("Remarked")
	c.put(
		newTask("Fix the parser"), remarked, newComment(remarked.ID, "a zebra crossed"), newComment(remarked.ID, "the zebra again"),
		newTask("Other", func(task *model.Task) { task.Description, task.Tags = "the parser is slow", []model.Text{"backend"} }),
		newTask("Café deployment"), newTask(`Use "NEAR" AND foo_bar.go`),
	)
	const syntax = `Use "NEAR" AND foo_bar.go`
	for words, want := range map[string][]string{
		"parser": {"Fix the parser", "Other"}, "PARS": {"Fix the parser", "Other"}, "slow parser": {"Other"},
		"backend": {"Other"}, "zebra": {"Remarked"}, "cafe": {"Café deployment"}, "deploy": {"Café deployment"},
		"AND": {syntax}, `"near`: {syntax}, "foo_bar.go": {syntax}, "NEAR(": {syntax}, "fix - parser": {"Fix the parser"},
		"fix\x00parser": {"Fix the parser"}, "parser OR zebra": nil, "title:fix": nil,
		"*": nil, `"`: nil, " ": nil, "^": nil, "'; --": nil, "\xff": nil, strings.Repeat("zebra ", 300): {"Remarked"},
	} {
		same(t, fmt.Sprintf("%.30q", words), c.ranked(TaskQuery{Words: words}), want...)
	}
}

func TestFind(t *testing.T) {
	t.Parallel()
	c := alone(t)
	one, other := newTask("one"), newTask("other")
	first, second := newComment(one.ID, "first"), newComment(one.ID, "second")
	second.At = frozen().Add(time.Second)
	c.put(one, other, second, first, newComment(other.ID, "elsewhere"),
		&model.Unit{Task: one.ID, Branch: "fix"}, &model.Unit{Task: other.ID, Branch: "Fix"})

	comments, err := c.now().Find[model.Comment](t.Context(), model.KindComment, Query{Owner: one.ID})
	check(t, err)
	same(t, "comments", comments, *first, *second)
	units, err := c.now().Find[model.Unit](t.Context(), model.KindUnit, Query{Links: []model.Link{{Name: model.LinkBranch, Value: "Fix"}}})
	if err != nil || len(units) != 1 || units[0].Task != other.ID {
		t.Errorf("the unit on branch Fix: %+v, %v", units, err)
	}
}

func TestResolveID(t *testing.T) {
	t.Parallel()
	c := alone(t)
	const (
		first  = "code_01AAAAAAAAAAAAAAAAAXYZ1234"
		second = "code_01AAAABBBBBBBBBBBBBXYZ9999"
		// Its short form is also the start of the two ids above.
		lookalike = "bug_02CCCCCCCCCCCCCCCCC01AAAAA"
		twin      = "docs_03DDDDDDDDDDDDDDDDDXYZ9999"
	)
	for _, id := range []model.ID{first, second, lookalike, twin} {
		c.add(newTask("task", func(task *model.Task) { task.ID = id }))
	}
	check(t, c.claim(first, "bot"))
	for name, want := range map[string]model.ID{
		first: first, strings.ToLower(first): first, strings.ToUpper(first): first, " " + first + "\r\n": first, first[5:]: first,
		"xyz1234": first, "XYZ1": first, "01aaaaa": lookalike, "01aaaaaa": first, "code_01aaaab": second, "bug": lookalike, "dxyz9999": twin,
	} {
		if got, err := c.now().ResolveID(t.Context(), model.KindTask, name); got != want || err != nil {
			t.Errorf("%q: got %s, %v; want %s", name, got, err, want)
		}
	}
	for name, code := range map[string]string{
		"xyz": "ambiguous_id", "xyz9999": "ambiguous_id", "code_": "ambiguous_id", "01aaaa": "ambiguous_id", " ": "missing_id",
		"zzz": CodeNotFound, "%": CodeNotFound, "%xyz1234": CodeNotFound, "_": CodeNotFound, first + "0": CodeNotFound, "\x00\xff": CodeNotFound,
	} {
		if got, err := c.now().ResolveID(t.Context(), model.KindTask, name); !model.HasCode(err, code) {
			t.Errorf("%q: got %s, %v; want %s", name, got, err, code)
		}
	}
	_, err := c.now().ResolveID(t.Context(), model.KindRun, first)
	wantCode(t, err, CodeNotFound)
}

func TestUnreadableRecordIsNamedAndTheRestShown(t *testing.T) {
	t.Parallel()
	c := alone(t)
	bad := newTask("bad")
	c.add(newTask("good", func(task *model.Task) { task.DependsOn = []model.ID{bad.ID} }))
	sound, err := model.Encode(bad)
	check(t, err)
	unprintable := strings.Replace(string(sound), "Z\n", "+24:00\n", 1)
	if _, err := model.Decode(bad.Path(), []byte(unprintable)); err != nil {
		t.Fatalf("a time zone that YAML takes and JSON does not: %v", err)
	}
	for _, content := range []string{"{", "", strings.Repeat("#", model.MaxRecordSize+1)} {
		c.putRaw(bad.Path(), content)
		same(t, "blocked by it", c.ranked(TaskQuery{Blocked: new(true)}), "good")
		problems, err := c.now().Problems(t.Context(), model.KindTask, model.KindClaim)
		if err != nil || len(problems) != 1 || problems[0].ID != bad.ID {
			t.Fatalf("problems: %v, %v", problems, err)
		}
		id, err := c.now().ResolveID(t.Context(), model.KindTask, bad.ID.Short())
		check(t, err)
		_, err = c.now().Ticket(t.Context(), id)
		wantCode(t, err, CodeBadRecord)
	}
	c.putRaw(bad.Path(), unprintable)
	same(t, "beside one that cannot be printed", c.titles(), "good")
	c.add(bad)
	same(t, "mended", c.titles(), "bad", "good")
}

func TestLongListsKeepTheirOrder(t *testing.T) {
	t.Parallel()
	c := alone(t)
	tasks := make([]*model.Task, 2*parallel.Batch+1)
	for i := range tasks {
		tasks[i] = newTask("one of many", func(task *model.Task) { task.CreatedAt = frozen().Add(time.Duration(i) * time.Second) })
	}
	c.add(tasks...)
	for _, limit := range []int{parallel.Batch - 1, parallel.Batch, parallel.Batch + 1, len(tasks)} {
		listed, err := c.now().listed(t.Context(), TaskQuery{States: []string{model.StateUnfinished}, Limit: limit})
		check(t, err)
		if !slices.EqualFunc(listed, tasks[:limit], func(got Listed, want *model.Task) bool { return got.Task.ID == want.ID }) {
			t.Errorf("with a limit of %d, the %d tasks listed are not the oldest in order", limit, len(listed))
		}
	}
}

func TestSearchForAWordThatManyHold(t *testing.T) {
	t.Parallel()
	c := alone(t)
	var tasks []*model.Task
	for i := range maxScored + 10 {
		tasks = append(tasks, newTask(fmt.Sprint("t", i), func(task *model.Task) {
			task.ID, task.Description = model.NewID("code", frozen().Add(time.Duration(i)*time.Second), rand.Reader), "common ground"
		}))
	}
	tasks[0].Tags, tasks[3].Title, tasks[7].Title = []model.Text{"rare"}, "common 3", "common 7"
	c.add(tasks...)
	same(t, "titles, then the newest", c.ranked(TaskQuery{Words: "comm", Limit: 4}), "common 7", "common 3", "t509", "t508")
	same(t, "a filter reaches the oldest", c.ranked(TaskQuery{Words: "common ground", Links: []model.Link{{Name: model.LinkTag, Value: "rare"}}}), "t0")
	c.put(newComment(tasks[7].ID, "common"), newComment(tasks[1].ID, "common"))
	if all := c.ranked(TaskQuery{Words: "common"}); len(all) != len(tasks) || all[2] != "t1" {
		t.Errorf("%d tasks, starting with %v; want each of %d once, and t1 third", len(all), all[:3], len(tasks))
	}
}
