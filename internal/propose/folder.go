package propose

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"git-decapod/internal/text"
	"git-decapod/model"
)

const (
	maxParts = 8       // directories proposed for, for each toolchain
	maxDepth = 2       // how far below the top a project is looked for
	maxRead  = 1 << 20 // bytes read of any file
)

// A folder is a directory of the project, with paths relative to it. A file
// that git ignores is not there, just as it won't be where the gates run.
type folder struct {
	project *Project
	dir     string // "" for the top
	paths   []string
}

func (f folder) has(name string) bool { return slices.Contains(f.paths, name) }

// existing returns those of the names that are files here.
func (f folder) existing(names ...string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !f.has(name) })
}

// matching returns those of the globs that match a file here.
func (f folder) matching(globs ...string) []string {
	return slices.DeleteFunc(slices.Clone(globs), func(glob string) bool {
		return !slices.ContainsFunc(f.paths, model.Globs{glob}.MatchExactly)
	})
}

// read returns a file's text. A file that can't be read suggests nothing, so it is empty.
func (f folder) read(name string) string {
	data, _ := text.ReadStart(f.project.Files, path.Join(f.dir, name), maxRead)
	return text.DecodeLines(data)
}

// mentions reports whether a file that one of the globs matches holds the pattern.
func (f folder) mentions(pattern string, globs ...string) bool {
	wanted := regexp.MustCompile(pattern)
	return slices.ContainsFunc(f.paths, func(name string) bool {
		return model.Globs(globs).MatchExactly(name) && wanted.MatchString(f.read(name))
	})
}

// holding returns the directories that have one of the files, outermost first.
func (f folder) holding(markers ...string) []folder {
	var dirs []string
	for _, name := range f.paths {
		dir, file := path.Split(name)
		if slices.Contains(markers, file) && strings.Count(dir, "/") <= maxDepth && !isAside(dir) && printable(dir) {
			dirs = append(dirs, dir)
		}
	}
	slices.SortFunc(dirs, func(a, b string) int {
		return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), strings.Compare(a, b))
	})
	var folders []folder
	for _, dir := range slices.Compact(dirs) {
		sub := folder{project: f.project, dir: strings.TrimSuffix(dir, "/")}
		for _, name := range f.paths {
			if inside, ok := strings.CutPrefix(name, dir); ok {
				sub.paths = append(sub.paths, inside)
			}
		}
		folders = append(folders, sub)
	}
	return folders
}

// isAside reports whether a directory is for things other than the project's own code.
func isAside(dir string) bool {
	asides := strings.Fields("doc docs example examples fixtures node_modules samples templates test testdata tests third_party vendor venv")
	return slices.ContainsFunc(strings.Split(dir, "/"), func(name string) bool {
		return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") || slices.Contains(asides, name)
	})
}

// shellScripts returns globs for the project's shell scripts that a command names.
func (f folder) shellScripts(command string) []string {
	var globs []string
	for _, word := range regexp.MustCompile(`[\w./-]+\.(?:ba)?sh\b`).FindAllString(command, -1) {
		if name := path.Clean(word); f.has(name) {
			globs = appendNew(globs, globFor(name))
		}
	}
	return globs
}

func matches(pattern, text string) bool { return regexp.MustCompile(pattern).MatchString(text) }
