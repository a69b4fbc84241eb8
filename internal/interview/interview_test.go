package interview

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"git-decapod/constitution"
	"git-decapod/model"
)

func newRound(t *testing.T, project string) *Round {
	t.Helper()
	bank, err := LoadBank([]byte(project))
	if err != nil {
		t.Fatal(err)
	}
	return &Round{Bank: bank, Given: Answers{}, Asked: map[string]bool{}}
}

func give(t *testing.T, r *Round, pairs ...string) {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if err := r.Take(Reply{Question: pair[0], Answer: pair[1]}); err != nil {
			t.Fatal(err)
		}
	}
}

func manualExample(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/interview.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(page), "```toml\n")
	example, _, _ = strings.Cut(example, "```")
	return example
}

func TestFollowUpsComeAfterTheirQuestion(t *testing.T) {
	t.Parallel()
	saved := "\ufeff" + strings.ReplaceAll(manualExample(t)+"[[question]]\nid='Erasure'\nsection='Security'\nask='Who erases?'\nwhen='personal-data'", "\n", "\r\n")
	r := newRound(t, saved)
	give(t, r, "personal-data", "Y", "cards", "yes", "database", "No.", "kind", "4")
	var got []string
	for _, prompt := range r.Stand().Waiting {
		got = append(got, prompt.ID)
	}
	const want = "name summary users non-goals languages platforms public-api components personal-data-kinds retention erasure credentials card-check test-command ci delivery"
	if strings.Join(got, " ") != want {
		t.Errorf("waiting: %v", got)
	}
}

func TestFaultsInABankNameTheirLine(t *testing.T) {
	t.Parallel()
	const q = "# Ours.\n[[question]]\nid = 'a'\nsection = 'purpose'\nask = 'Why?'\n"
	var many strings.Builder
	for i := range maxEntries + 1 {
		fmt.Fprintf(&many, "[[gate]]\nname = 'g%d'\ncommand = 'true'\n", i)
	}
	for bank, want := range map[string]string{
		q + "chioces = ['x']":                   `:6: unknown key "question.chioces"`,
		q + "choices = 'x'":                     ":6: ",
		q + "title = “x”":                       ":6: ",
		q + "ask = 'Again?'":                    ":6: ",
		q + "when = 'databse'":                  `:6: there is no question "databse"`,
		q + "when = 'a'":                        `:6: there is no question "a"`,
		q + "when = 'database'":                 ":6: database is not asked before a",
		q + "is = ['x']":                        ":6: is does not say",
		q + "choices = ['x', '']":               ":6: choices is missing or empty",
		q + "choices = ['x']\ndefault = 'y'":    ":7: the answer to a",
		q + "say = 'No answer.'":                ":6: say leaves the answer out",
		q + `title = "\u001b[2J"`:               ":6: title holds",
		q + q:                                   `:7: there is already a question "a"`,
		q + "[[question]]\nid = 'b'":            `:6: section cannot be ""`,
		q + "[[gate]]\nname='g'\ncommand='{b}'": ":6: there is no question b",
		q + "[[rule]]\nid='r'\nkind='forbid_line'\nmessage='m'\npattern='('": ":10: pattern: ",
		q + "[[gate]]\nname='g'\ncommand='x'\nwhen='kind'\nis=['app']":       `:10: is cannot be "app"`,
		"\nquestion = [{id = 'a'}]":                                          ":2: section",
		many.String():                                                        ":301: there are more than 100 gates",
		"x = " + strings.Repeat("[", maxBankSize-4):                          ":1: ",
		strings.Repeat("#", maxBankSize+1):                                   " is larger than 64 KiB",
	} {
		if _, err := LoadBank([]byte(bank)); !model.HasCode(err, "bad_interview") || !strings.HasPrefix(err.Error(), BankFile+want) {
			t.Errorf("%.150q: %v, want %s", bank, err, want)
		}
	}
}

func TestEveryProposalLoadsWithTheAnswerIntact(t *testing.T) {
	t.Parallel()
	const command = `sh -c 'echo "a\b" ''' # ]] ` + "```"
	r := newRound(t, manualExample(t))
	give(t, r, "kind", "library", "public-api", "api/*.{go,proto}, it's here/**", "database", "SQLite", "migrations", "goose", "migration-check", command,
		"personal-data", "yes", "credentials", "yes", "cards", "yes", "card-check", "none", "test-command", "make check")
	const has = "[[proof]]\nname = 'test'\ncommand = 'true'\n"
	proposed, err := r.Propose(r.Stand().Answers, []model.Gate{{Name: "test", Command: "true"}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	proofs, err := constitution.ParseProofs([]byte(has + proposed.Proofs))
	if err != nil || len(proofs.Gates) != 3 || proofs.Gates[1].Name != "test-2" || proofs.Gates[2].Command != command {
		t.Fatalf("%v in\n%s", err, proposed.Proofs)
	}
	override, err := constitution.ParseOverride([]byte(proposed.Override))
	if err != nil || len(override.Rules) != len(r.Rules) || !slices.Equal(override.Rules[3].Paths, model.Globs{"api/*.{go,proto}", "it's here/**"}) {
		t.Fatalf("%v in\n%s", err, proposed.Override)
	}
	if again, err := r.Propose(r.Stand().Answers, proofs.Gates, override.Rules); err != nil || again != (Proposals{}) {
		t.Errorf("proposed again: %v, %v", again, err)
	}
}

func TestRefusedAnswersChangeNothing(t *testing.T) {
	t.Parallel()
	r := newRound(t, "")
	give(t, r, "kind", "library")
	for _, reply := range []Reply{
		{Question: "kind", Answer: "toaster"}, {Question: "kind", Answer: "6"}, {Question: "users", Answer: " "},
		{Question: "users", Answer: "a\x1b[2J"}, {Question: "users", Answer: "\xff"}, {Question: "users", Answer: strings.Repeat("é", MaxAnswer+1)},
		{Question: "test-command", Answer: "make\nrm x"}, {Question: "public-api", Answer: "../x"}, {Question: "public-api", Answer: ","},
		{Question: "public-api", Answer: "{a,b}{a,b}{a,b}{a,b}{a,b}"}, {Question: "users", Answer: "ghp_" + strings.Repeat("aB3xY9", 6)},
	} {
		if err := r.Take(reply); !model.HasCode(err, CodeBadAnswer) || len(r.Given) != 1 || len(r.Asked) != 1 {
			t.Fatalf("%.100v: %v", reply, err)
		}
	}
}

func TestAnswersStayTextInMarkdown(t *testing.T) {
	t.Parallel()
	for answer, want := range map[string]string{
		"C# & R&D, snake_case, a > b - c": "C# & R&D, snake_case, a > b - c",
		"# <!-- [a](b) `c` *d* _e_ &lt;":  "\\# \\<!-- \\[a\\](b) \\`c\\` \\*d\\* \\_e\\_ \\&lt;",
		"1. One":                          `1\. One`,
		"---":                             `\---`,
		"{answer}":                        "{answer}",
	} {
		if got := (Question{Type: typeText}).state(answer); got != want {
			t.Errorf("%s became %s", answer, got)
		}
	}
	if got := (Question{Type: typeCommand}).state("echo `date`"); got != "`` echo `date` ``" {
		t.Error(got)
	}
}

func TestANodeGivesBackItsAnswer(t *testing.T) {
	t.Parallel()
	q := Question{Title: "Main parts", Type: typeText}
	for _, answer := range []string{"a: b", "and so on…", strings.Repeat("é", MaxAnswer)} {
		title, body := q.NodeText(answer)
		if got := q.AnswerIn(model.Node{Title: model.Text(title), Body: model.Text(body)}); got != answer || len([]rune(title)) > model.MaxTitleLength {
			t.Errorf("%q came back as %q", answer, got)
		}
	}
}

func TestSurvey(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ fact, path, content, want string }{
		{factName, "go.mod", "module example.com/a/shop/v2\r\n", "shop"},
		{factName, "go.mod", "module shop // ours\n", "shop"},
		{factName, "package.json", "\ufeff" + `{"author": {"name": "x"}, "name": "@a/shop"}`, "@a/shop"},
		{factName, "Cargo.toml", "[package]\nversion = '1'\nname = \"shop\"\n[[bin]]\nname = 'x'\n", "shop"},
		{factName, "pyproject.toml", "[tool.x]\nname = 'x'\n[project]\nname = 'shop'\n", "shop"},
		{factName, "Cargo.toml", "[workspace]\n", "dir"},
		{factSummary, "README.md", "# Shop\n[![ci](a)](b)\n\n<p>\n\n**Shop** sends [invoices](x).\n\nMore.", "Shop sends invoices."},
		{factSummary, "readme.rst", "Shop\r\n====\r\nSends invoices.", "Sends invoices."},
		{factDatabase, "go.mod", "require github.com/jackc/pgx/v5 v5\nrequire modernc.org/sqlite v1 // indirect\n", "PostgreSQL"},
		{factDatabase, "api/requirements.txt", "PyMySQL\nredis==5\n# sqlite\n", "MySQL and Redis"},
		{factDatabase, "examples/a/package.json", `{"dependencies": {"pg": "8"}}`, ""},
		{factLanguages, "src/a.tsx", "", "TypeScript"},
		{factCI, ".github/workflows/ci.yaml", "", "GitHub Actions"},
		{factCredentials, ".env.example", "", "yes"},
		{factDelivery, "Dockerfile", "", "As a container image, built from Dockerfile."},
	} {
		files := fstest.MapFS{test.path: {Data: []byte(test.content)}}
		if got := Survey(files, slices.Collect(maps.Keys(files)), "dir")[test.fact].Value; strings.TrimSpace(got) != test.want {
			t.Errorf("%s from %q is %q", test.fact, test.content, got)
		}
	}
}
