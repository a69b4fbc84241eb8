package constitution

import (
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"

	"git-decapod/model"
)

// A schema lists the keys that a file may have.
type schema struct {
	file string
	top  fields

	// A file may have one kind of [[table]], which repeats.
	table string
	entry fields
	noun  string // what one such table is
	fewer string // what to do about too many
}

type fields []field

type field struct {
	key     string
	shape   shape
	example string
}

// A shape is a type of value: a scalar, or a list of one kind of thing.
type shape struct {
	name         string
	outer, inner unstable.Kind
}

func quoted(key, example string) field {
	return field{key, shape{name: "a string in quotes", outer: unstable.String}, example}
}

func boolean(key, example string) field {
	return field{key, shape{name: "true or false, without quotes", outer: unstable.Bool}, example}
}

func list(key, example string) field {
	return field{key, shape{"a flat list of strings", unstable.Array, unstable.String}, example}
}

func tables(key, example string) field {
	return field{key, shape{"a list of tables", unstable.Array, unstable.InlineTable}, example}
}

func proofsSchema() *schema {
	return &schema{
		file: model.ProofsFile, table: "proof", noun: "gate", fewer: "join some gates into one script",
		top: fields{
			quoted("setup", `"npm ci"`),
			list("setup_inputs", `["package-lock.json"]`),
			list("keep", `["node_modules"]`),
			list("copy", `[".env"]`),
			tables("proof", `[{ name = "test", command = "make test" }]`),
		},
		entry: fields{
			quoted("name", `"test"`),
			quoted("command", `"make test"`),
			list("args", `["test", "./..."]`),
			boolean("required", "false"),
			quoted("stage", `"commit"`),
			quoted("timeout", `"10m"`),
			list("inputs", `["src/**"]`),
			list("tests", `["test/**"]`),
			quoted("expect", `'[1-9]\d* passed'`),
			quoted("max_age", `"168h"`),
			quoted("image", `"docker.io/library/golang:1.27"`),
		},
	}
}

func policySchema() *schema {
	return &schema{
		file: model.PolicyFile, table: "except", noun: "exception", fewer: "join the exceptions to each rule into one",
		top: fields{
			list("maintainers", `["you@example.com"]`),
			list("protected", `["main", "release/*"]`),
			list("unguarded", `["wip/*"]`),
			list("guarded_paths", `[".github/**"]`),
			list("decision_paths", `["migrations/**"]`),
			quoted("lease", `"2h"`),
			quoted("state_url", `"https://example.com/team/state.git"`),
			quoted("state_branch", `"decapod-state"`),
			list("runners", `["ci@example.com"]`),
			boolean("require_work_unit", "true"),
			tables("except", `[{ rule = "no-secrets", paths = ["testdata/**"] }]`),
		}.withTrust().withContainers(),
		entry: fields{
			quoted("rule", `"no-secrets"`),
			list("paths", `["testdata/**"]`),
		},
	}
}

func (fs fields) find(key string) (field, bool) {
	i := slices.IndexFunc(fs, func(f field) bool { return f.key == key })
	if i < 0 {
		return field{}, false
	}
	return fs[i], true
}

func (fs fields) has(key string) bool {
	_, ok := fs.find(key)
	return ok
}

func (fs fields) keys() []string {
	keys := make([]string, len(fs))
	for i, f := range fs {
		keys[i] = f.key
	}
	return keys
}

func (f field) sample() string { return f.key + " = " + f.example }
