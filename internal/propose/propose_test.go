package propose_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"git-decapod/constitution"
	"git-decapod/internal/propose"
	"git-decapod/model"
)

type files map[string]string

const (
	goTest       = "package a\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) {}\n"
	unittestCase = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n"
	pytestCase   = "def test_a(): pass\n"
	venv         = "python3 -m venv --clear .venv && echo '*' > .venv/.gitignore && "
)

func project(content files, missing ...string) propose.Project {
	tree := fstest.MapFS{}
	for name, text := range content {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return propose.Project{
		Files: tree, Paths: slices.Sorted(maps.Keys(content)), Maintainer: "dev@example.com", Base: "trunk",
		Installed: func(program string) bool { return !slices.Contains(missing, program) },
	}
}

func parse(t *testing.T, p propose.Proposal) (model.Proofs, model.Policy) {
	t.Helper()
	proofs, err := constitution.ParseProofs(p.Proofs)
	if err != nil {
		t.Fatalf("%v\n%s", err, p.Proofs)
	}
	policy, err := constitution.ParsePolicy(p.Policy)
	if err != nil {
		t.Fatalf("%v\n%s", err, p.Policy)
	}
	return proofs, policy
}

func node(scripts string, others ...string) files {
	content := files{"package.json": `{"devDependencies": {"a": "1"}, "scripts": {` + scripts + `}}`}
	for _, name := range others {
		content[name] = ""
	}
	return content
}

func with(content, more files) files {
	content = maps.Clone(content)
	maps.Copy(content, more)
	return content
}

func goProject() files {
	return files{"go.mod": "module a\n", "a.go": "package a\n", "a_test.go": goTest}
}

func TestGates(t *testing.T) {
	t.Parallel()
	const jest = `"test": "jest"`
	// Gates are written name=command, with a ! before those that expect output.
	for name, c := range map[string]struct {
		files               files
		kinds, setup, gates string
	}{
		"unknown":          {files{"README": ""}, "", "", ""},
		"go":               {goProject(), "Go", "", "vet=go vet ./...; !test=go test ./..."},
		"go without tests": {files{"go.mod": "", "a.go": "", "testdata/a_test.go": goTest, "b_test.go": "//go:build slow\n" + goTest}, "Go", "", "vet=go vet ./...; test=go test ./..."},
		"go modules": {files{"go.mod": "", "a.go": "", "api/go.mod": "", "api/a_test.go": goTest, "tools/go.mod": "", "examples/x/go.mod": "", "examples/x/a.go": ""}, "Go", "",
			"go-vet=go vet ./...; go-test=go test ./...; api-vet=cd ./api && go vet ./...; !api-test=cd ./api && go test ./..."},

		"npm":             {node(jest+`, "lint": "eslint .", "dev": "vite"`, "package-lock.json"), "Node", "npm ci", "lint=npm run lint; test=CI=true npm run test"},
		"no lock file":    {node(jest), "Node", "npm install --no-package-lock", "test=CI=true npm run test"},
		"pnpm":            {node(jest, "pnpm-lock.yaml"), "Node", "pnpm install --frozen-lockfile", "test=CI=true pnpm run test"},
		"yarn":            {node(jest, "yarn.lock"), "Node", "yarn install --frozen-lockfile", "test=CI=true yarn run test"},
		"yarn berry":      {with(node(jest), files{"yarn.lock": "__metadata:\n"}), "Node", "yarn install --immutable", "test=CI=true yarn run test"},
		"bun":             {node(jest, "bun.lock"), "Node", "bun install --frozen-lockfile", "test=CI=true bun run test"},
		"no dependencies": {files{"package.json": "\ufeff" + `{"scripts": {"test": "node --test"}}`, "a.test.js": ""}, "Node", "", "!test=CI=true npm run test"},
		"placeholder":     {node(`"test": "echo \"Error: no test specified\" && exit 1"`), "", "", ""},
		"broken json":     {files{"package.json": "{"}, "", "", ""},
		"watch and fix":   {node(`"test": "npm run w", "w": "jest --watchAll", "lint": "eslint --fix", "build": "tsc -w"`, "package-lock.json"), "Node", "npm ci", ""},
		"watch or once":   {node(`"test": "jest --watch", "test:ci": "jest --watch=false"`, "package-lock.json"), "Node", "npm ci", "test=CI=true npm run test:ci"},
		"other reporter":  {node(`"test": "mocha -R tap"`, "package-lock.json", "test/a.js"), "Node", "npm ci", "test=CI=true npm run test"},

		"unittest":       {files{"a.py": "", "tests/test_a.py": unittestCase}, "Python", "", "!test=python3 -m unittest discover -s tests"},
		"src layout":     {files{"pyproject.toml": "[project]", "src/a.py": "", "tests/__init__.py": "", "tests/test_a.py": unittestCase}, "Python", "", "!test=PYTHONPATH=src:. python3 -m unittest discover"},
		"plain function": {files{"test_a.py": pytestCase}, "Python", "", "test=PYTHONPATH=. pytest"},
		"requirements": {files{"requirements.txt": "six\n", "requirements-dev.txt": "# none\n", "test_a.py": pytestCase}, "Python",
			venv + ".venv/bin/python -m pip install -q -r requirements.txt pytest", "test=.venv/bin/python -m pytest"},
		"pyproject": {files{"pyproject.toml": "[project.optional-dependencies]\ntest = ['six']\ngpu = ['x']\n[dependency-groups]\ndev = ['a>=1']", "test_a.py": unittestCase}, "Python",
			venv + ".venv/bin/python -m pip install -q -e '.[test]' 'a>=1'", "!test=.venv/bin/python -m unittest discover"},
		"uv": {files{"pyproject.toml": "[dependency-groups]\ntest = ['pytest']", "uv.lock": "", "test_a.py": pytestCase}, "Python",
			"uv sync --group test --locked", "test=.venv/bin/python -m pytest"},
		"poetry": {files{"pyproject.toml": "[tool.poetry]\nname = 'a'", "test_a.py": pytestCase}, "Python",
			venv + `VIRTUAL_ENV="$PWD/.venv" poetry install --no-interaction && .venv/bin/python -m pip install -q pytest`, "test=.venv/bin/python -m pytest"},
		"python without tests": {files{"setup.py": ""}, "Python", "", `compile=python3 -m compileall -q -x '[/\\](\.|node_modules)' .`},
		"only python tools":    {files{"requirements.txt": "mkdocs"}, "", "", ""},

		"rust":               {files{"Cargo.toml": "", "Cargo.lock": "", "a/Cargo.toml": "", "a/src/lib.rs": "  #[test]\n"}, "Rust", "", "!test=cargo test --workspace --locked"},
		"rust without tests": {files{"Cargo.toml": "", "src/main.rs": ""}, "Rust", "", "test=cargo test --workspace"},

		"make":             {files{"Makefile": "test: a\r\n\t./a\r\nlint: ; splint a.c\r\n"}, "Makefile", "", "test=make test; lint=make lint"},
		"make check":       {files{"Makefile": "check: lint\n\t$(MAKE) test\ntest lint:\n\t./$@\n"}, "Makefile", "", "check=make check"},
		"make alias":       {files{"Makefile": "test: check\ninclude a.mk\n", "a.mk": "check:\n\t./a\n"}, "Makefile", "", "test=make test"},
		"make not targets": {files{"Makefile": ".PHONY: test\ncheck := 1\nlint: A=1\ndefine x\ntest: a\nendef\ntests:\n\t@echo TODO\nall: a\n"}, "Makefile", "", "all=make all"},
		"make not phony":   {files{"Makefile": "test:\n\t./test/run\n", "test/run": ""}, "Makefile", "", "test=make -B test"},
		"make runs go": {with(goProject(), files{"Makefile": "GO ?= go\ntest:\n\t$(GO) test -race ./...\ncheck:\n\tgo test ./...\n"}), "Go Makefile", "",
			"go-vet=go vet ./...; !make-test=make test"},
		"make reformats go": {with(goProject(), files{"Makefile": "test:\n\tgo vet ./...\n\tgo test -json ./...\n"}), "Go Makefile", "", "test=make test"},
		"make runs more":    {with(goProject(), files{"Makefile": "test:\n\t./e2e\n"}), "Go Makefile", "", "go-vet=go vet ./...; !go-test=go test ./...; make-test=make test"},
		"make runs pytest": {files{"requirements.txt": "pytest", "test_a.py": "", "Makefile": "test:\n\tpytest\n"}, "Python Makefile",
			venv + ".venv/bin/python -m pip install -q -r requirements.txt pytest", `test=PATH="$PWD/.venv/bin:$PATH" make test`},
		"make runs a folder": {files{"ml/requirements.txt": "pytest", "ml/test_a.py": "", "Makefile": "test:\n\tcd ml && pytest\n"}, "Python Makefile",
			"(cd ./ml && " + venv + ".venv/bin/python -m pip install -q -r requirements.txt pytest)", `test=PATH="$PWD/ml/.venv/bin:$PATH" make test`},
		"npm runs make": {with(node(`"test": "make test"`, "package-lock.json"), files{"Makefile": "test:\n\t./a\n"}), "Node", "npm ci", "test=CI=true npm run test"},

		"mixed": {files{"Cargo.toml": "", "it's {web}/package.json": node(jest)["package.json"], "it's {web}/package-lock.json": ""}, "Node Rust",
			`(cd './it'\''s {web}' && npm ci)`, `it-s-web-test=cd './it'\''s {web}' && CI=true npm run test; rust-test=cargo test --workspace`},
		"same label": {files{"a-b/Cargo.toml": "", "a_b/Cargo.toml": ""}, "Rust", "", "a-b-test=cd ./a-b && cargo test --workspace; a-b-test-2=cd ./a_b && cargo test --workspace"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := project(c.files)
			proposal := propose.For(p)
			proofs, _ := parse(t, proposal)
			var gates []string
			for _, g := range proofs.Gates {
				if g.Expect != "" {
					g.Name = "!" + g.Name
				}
				gates = append(gates, g.Name+"="+g.Command)
			}
			got := []string{strings.Join(proposal.Kinds, " "), proofs.Setup.Command, strings.Join(gates, "; ")}
			for i := range got {
				got[i] = strings.ReplaceAll(got[i], ".venv/Scripts", ".venv/bin")
			}
			if want := []string{c.kinds, c.setup, c.gates}; !slices.Equal(got, want) {
				t.Errorf("\n got %q\nwant %q", got, want)
			}
			for _, input := range proofs.Setup.Inputs {
				if !slices.ContainsFunc(p.Paths, model.Globs{input}.Match) {
					t.Errorf("setup input %q matches nothing", input)
				}
			}
			if proofs.Setup.Command != "" && (len(proofs.Setup.Keep) == 0 || len(proofs.Setup.Inputs) == 0) {
				t.Errorf("setup needs keep and inputs: %+v", proofs.Setup)
			}
		})
	}
}

func TestPytestIsInstalledWhenMissing(t *testing.T) {
	t.Parallel()
	proofs, _ := parse(t, propose.For(project(files{"test_a.py": pytestCase}, "pytest", "python3")))
	if setup := proofs.Setup.Command; !strings.HasPrefix(setup, "python -m venv") || !strings.HasSuffix(setup, "install -q pytest") {
		t.Errorf("setup is %q", setup)
	}
}

func TestExpectTellsSomeTestsFromNone(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		files      files
		some, none []string
	}{
		{goProject(), []string{"ok  \ta\t0.002s", "ok  \ta\t(cached)", "ok  \ta\t0.1s\tcoverage: 5.0% of statements"},
			[]string{"?   \ta\t[no test files]", "ok  \ta\t0.002s [no tests to run]", "ok  \ta\t(cached) [no tests to run]"}},
		{node(`"test": "node --test"`, "a.test.js"), []string{"# pass 10", "ℹ pass 1"}, []string{"# pass 0", "ℹ pass 0"}},
		{node(`"test": "mocha"`, "test/a.js"), []string{"  10 passing (3ms)"}, []string{"  0 passing (1ms)"}},
		{node(`"test": "jest --passWithNoTests"`, "a.test.js"), []string{"Tests:       1 passed, 1 total"}, []string{"No tests found, exiting with code 0"}},
		{files{"test_a.py": unittestCase}, []string{"Ran 1 test in 0.000s", "Ran 20 tests in 0.1s"}, []string{"Ran 0 tests in 0.000s"}},
		{files{"Cargo.toml": "", "a.rs": "#[test]"}, []string{"test result: ok. 10 passed; 0 failed"}, []string{"test result: ok. 0 passed; 0 failed; 1 ignored"}},
	} {
		proofs, _ := parse(t, propose.For(project(c.files)))
		expect := regexp.MustCompile(proofs.Gates[len(proofs.Gates)-1].Expect)
		for _, line := range slices.Concat(c.some, c.none) {
			if want := slices.Contains(c.some, line); expect.MatchString(line) != want {
				t.Errorf("%s on %q: want %v", expect, line, want)
			}
		}
	}
}

func TestGlobs(t *testing.T) {
	t.Parallel()
	proofs, policy := parse(t, propose.For(project(with(goProject(), files{
		"web/package.json": node(`"test": "sh ./run.sh"`)["package.json"], "web/run.sh": "", "web/src/a.test.ts": "", "web/package-lock.json": "",
		"ml/requirements.txt": "six", "ml/tests/test_a.py": pytestCase, "Makefile": "lint:\n\tscripts/lint.sh\n", "scripts/lint.sh": "",
		".github/workflows/ci.yml": "",
	}))))
	var tests model.Globs
	for _, g := range proofs.Gates {
		tests = append(tests, g.Tests...)
	}
	for _, c := range []struct {
		globs   model.Globs
		yes, no string
	}{
		{tests, "a_test.go x/y/a_test.go x/testdata/in web/src/deep/b.test.ts ml/tests/data.csv", "a.go web/src/a.ts ml/a.py"},
		{proofs.Setup.Keep, "web/node_modules/a ml/.venv/bin", "web/dist"},
		{proofs.Setup.Inputs, "web/package.json web/package-lock.json ml/requirements.txt", "a.go"},
		{policy.GuardedPaths, "Makefile GNUmakefile scripts/lint.sh web/package.json web/run.sh ml/pytest.ini ml/.pytest.ini ml/tests/conftest.py .github/workflows/new.yml",
			"a.go a_test.go go.mod go.sum web/package-lock.json ml/requirements.txt .github/CODEOWNERS .gitlab-ci.yml"},
		{policy.Protected, "trunk release/1", "main wip/a"},
		{policy.Unguarded, "wip/a", "trunk"},
	} {
		for name := range strings.FieldsSeq(c.yes + " " + c.no) {
			if want := slices.Contains(strings.Fields(c.yes), name); c.globs.Match(name) != want {
				t.Errorf("%q on %s: want %v", c.globs, name, want)
			}
		}
	}
}

func TestOddNames(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		maintainer, base string
		listed           bool
	}{
		{`o'b"r\n@example.com`, `a"b'#{c,d}`, true},
		{"zoë@example.com", "!café", true},
		{"", "wip/main", false},
		{"a@example.com\nlease = '1s'", "caf\xe9", false},
	} {
		p := project(nil)
		p.Maintainer, p.Base = c.maintainer, c.base
		_, policy := parse(t, propose.For(p))
		if policy.IsMaintainer(model.Person(c.maintainer)) != c.listed || policy.Lease != model.DefaultLease ||
			!policy.Protected.Match(c.base) || policy.Unguarded.Match(c.base) {
			t.Errorf("%+v gave %+v", c, policy)
		}
	}
}

func TestExampleWorksUncommented(t *testing.T) {
	t.Parallel()
	proposal := propose.For(project(nil))
	proposal.Proofs = regexp.MustCompile(`(?m)^# (\[\[proof|\w+ = )`).ReplaceAll(proposal.Proofs, []byte("$1"))
	if proofs, _ := parse(t, proposal); len(proofs.Gates) != 1 {
		t.Errorf("got %+v", proofs)
	}
}
