package interview

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"git-decapod/internal/text"
	"git-decapod/model"
)

// The facts that a question may take its default from.
const (
	factName        = "name"
	factSummary     = "summary"
	factLanguages   = "languages"
	factDatabase    = "database"
	factCredentials = "credentials"
	factCI          = "ci"
	factDelivery    = "delivery"
	// FactTestCommand is not read here: it comes from the gates.
	FactTestCommand = "test-command"
)

func factNames() []string {
	return []string{factName, factSummary, factLanguages, factDatabase, factCredentials, factCI, factDelivery, FactTestCommand}
}

// maxManifests bounds how many lists of dependencies are read.
const maxManifests = 50

// Fact is something that the repository says about itself.
type Fact struct {
	Value string
	From  string // where it says so
	Sure  bool   // there is no need to ask
}

// Facts holds facts by name.
type Facts map[string]Fact

type tree struct {
	files fs.FS
	paths []string // of the project's own files, the outermost first
}

// Survey reads the facts from a working tree, given the paths that git does not ignore and the name of its directory.
func Survey(files fs.FS, paths []string, dir string) Facts {
	aside := regexp.MustCompile(`(^|/)(node_modules|vendor|third_party|testdata|fixtures|examples?|\.?venv|\.decapod)/`)
	t := tree{files, slices.DeleteFunc(slices.Clone(paths), aside.MatchString)}
	slices.SortFunc(t.paths, func(a, b string) int {
		return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), strings.Compare(a, b))
	})
	facts := Facts{
		factName:      cmp.Or(t.name(), Fact{Value: dir, From: "the directory's name"}),
		factSummary:   t.summary(),
		factLanguages: t.languages(),
		factDatabase:  t.database(),
		factCI:        t.ci(),
	}
	if found := t.first(".env.{example,sample,template}"); found != "" {
		facts[factCredentials] = Fact{Value: "yes", From: found}
	}
	if found := t.first("{,*/}{Dockerfile,Containerfile}"); found != "" {
		facts[factDelivery] = Fact{Value: "As a container image, built from " + found + ".", From: found}
	}
	return facts
}

func (t tree) first(glob string) string {
	if i := slices.IndexFunc(t.paths, model.Globs{glob}.MatchExactly); i >= 0 {
		return t.paths[i]
	}
	return ""
}

// text is empty for a file that cannot be read, which suggests nothing.
func (t tree) text(name string) string {
	data, _ := text.ReadStart(t.files, name, maxRead)
	return text.DecodeLines(data)
}

// name passes over a manifest that does not parse, which suggests nothing.
func (t tree) name() Fact {
	type named struct{ Name string }
	var node named
	var rust struct{ Package named }
	var python struct {
		Project named
		Tool    struct{ Poetry named }
	}
	_ = json.Unmarshal([]byte(t.text("package.json")), &node)
	_ = toml.Unmarshal([]byte(t.text("Cargo.toml")), &rust)
	_ = toml.Unmarshal([]byte(t.text("pyproject.toml")), &python)
	var module string
	if match := regexp.MustCompile(`(?m)^module\s+"?(?:\S*?/)??([^/\s"]+)(?:/v\d+)?"?\s*(?://.*)?$`).FindStringSubmatch(t.text("go.mod")); match != nil {
		module = match[1]
	}
	for _, found := range [][2]string{
		{module, "go.mod"}, {rust.Package.Name, "Cargo.toml"}, {cmp.Or(python.Project.Name, python.Tool.Poetry.Name), "pyproject.toml"}, {node.Name, "package.json"},
	} {
		if found[0] != "" {
			return Fact{Value: found[0], From: found[1], Sure: true}
		}
	}
	return Fact{}
}

// summary is the README's first paragraph of prose, without its markup.
func (t tree) summary() Fact {
	i := slices.IndexFunc(t.paths, regexp.MustCompile(`(?i)^readme(\.(md|markdown|rst|txt))?$`).MatchString)
	if i < 0 {
		return Fact{}
	}
	content := regexp.MustCompile("(?s)\\A---\n.*?\n---\n|<!--.*?-->|```.*?```|(?m:^#[^\n]*|^[^\n]*\n[=~-]{3,}$)").ReplaceAllString(t.text(t.paths[i]), "\n")
	prose, markup := regexp.MustCompile(`^(\*\*|\x60|\[)?\pL`), regexp.MustCompile(`\[([^\]]*)\]\([^)]*\)|\*\*|\x60`)
	for _, paragraph := range regexp.MustCompile(`\n\s*\n`).Split(content, 50) {
		if paragraph = strings.TrimLeft(paragraph, "\n> "); prose.MatchString(paragraph) && !strings.Contains(paragraph, "]: ") {
			return Fact{Value: markup.ReplaceAllString(strings.ReplaceAll(paragraph, "\n>", "\n"), "$1"), From: t.paths[i]}
		}
	}
	return Fact{}
}

// languages names those that have at least a tenth of the source files, the commonest first.
func (t tree) languages() Fact {
	byExtension := map[string]string{
		".go": "Go", ".py": "Python", ".rs": "Rust", ".js": "JavaScript", ".jsx": "JavaScript", ".mjs": "JavaScript", ".ts": "TypeScript",
		".tsx": "TypeScript", ".java": "Java", ".kt": "Kotlin", ".scala": "Scala", ".rb": "Ruby", ".php": "PHP", ".cs": "C#", ".c": "C",
		".cc": "C++", ".cpp": "C++", ".swift": "Swift", ".ex": "Elixir", ".dart": "Dart", ".hs": "Haskell", ".zig": "Zig", ".lua": "Lua",
	}
	counts, total := map[string]int{}, 0
	for _, name := range t.paths {
		if language := byExtension[path.Ext(name)]; language != "" {
			counts[language]++
			total++
		}
	}
	maps.DeleteFunc(counts, func(_ string, count int) bool { return count*10 < total })
	languages := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	return Fact{Value: list(languages), From: "the source files", Sure: true}
}

// database goes by drivers, and is never sure: a tool may have one for its tests, or for other people's data.
func (t tree) database() Fact {
	lists := regexp.MustCompile(`(^|/)(go\.mod|package\.json|Cargo\.toml|pyproject\.toml|requirements[\w-]*\.txt|Pipfile|Gemfile|pom\.xml|build\.gradle(\.kts)?)$`)
	unused := regexp.MustCompile(`(?m)^.*// indirect$|^\s*(#|"?(description|keywords)\b).*$`)
	var manifests, contents, found, from []string
	for _, name := range t.paths {
		if len(manifests) < maxManifests && lists.MatchString(name) {
			manifests, contents = append(manifests, name), append(contents, unused.ReplaceAllString(t.text(name), ""))
		}
	}
	for _, database := range [][2]string{
		{"PostgreSQL", `jackc/pgx|lib/pq\b|["']pg["']|psycopg|asyncpg|postgres`},
		{"MySQL", `mysql|mariadb`},
		{"SQLite", `sqlite`},
		{"MongoDB", `mongo-driver|mongodb|mongoose|pymongo`},
		{"Redis", `\b(io|go-)?redis\b|redigo`},
	} {
		if i := slices.IndexFunc(contents, regexp.MustCompile("(?i)"+database[1]).MatchString); i >= 0 {
			found, from = append(found, database[0]), append(from, manifests[i])
		}
	}
	slices.Sort(from)
	return Fact{Value: list(found), From: list(slices.Compact(from))}
}

func (t tree) ci() Fact {
	var found, from []string
	for _, system := range [][2]string{
		{"GitHub Actions", ".github/workflows/*.{yml,yaml}"}, {"GitLab CI", ".gitlab-ci.yml"}, {"CircleCI", ".circleci/config.yml"},
		{"Buildkite", ".buildkite/*"}, {"Forgejo Actions", ".forgejo/workflows/*"}, {"Jenkins", "Jenkinsfile"}, {"Travis CI", ".travis.yml"},
		{"Azure Pipelines", "azure-pipelines.yml"}, {"Bitbucket Pipelines", "bitbucket-pipelines.yml"},
	} {
		if name := t.first(system[1]); name != "" {
			found, from = append(found, system[0]), append(from, name)
		}
	}
	return Fact{Value: list(found), From: list(from), Sure: true}
}

func list(words []string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}
