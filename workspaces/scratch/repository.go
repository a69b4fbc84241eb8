package scratch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"git-decapod/model"
)

// makeRepository gives the layer a new .git for the gate's own use: clean, at
// a commit with the layer's tree, borrowing the source's objects and holding a
// copy of its branches and tags. It has no remote, and dies with the run.
func (l *layer) makeRepository(ctx context.Context) error {
	dir := filepath.Join(l.dir, ".git")
	for _, name := range []string{"objects/info", "refs/heads", "refs/tags", "info", "hooks"} {
		if err := os.MkdirAll(filepath.Join(dir, name), 0o750); err != nil {
			return err
		}
	}
	refs, err := l.source.Git("for-each-ref", "--format=%(objectname) %(refname)",
		"refs/heads", "refs/remotes", "refs/tags").Text(ctx)
	if err != nil {
		return err
	}
	if refs != "" {
		refs += "\n"
	}
	write := func(name, content string) error {
		return os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600)
	}
	if err := errors.Join(
		write("HEAD", "ref: refs/heads/unborn\n"),
		write("config", l.repositoryConfig(dir)),
		write("packed-refs", refs),
		write("objects/info/alternates", filepath.ToSlash(l.source.ObjectDir)+"\n"),
		copyIfPresent(filepath.Join(l.source.CommonDir, "shallow"), filepath.Join(dir, "shallow")),
		copyIfPresent(l.index, filepath.Join(dir, "index")),
	); err != nil {
		return err
	}
	head, err := l.head(ctx, dir)
	if err != nil {
		return err
	}
	return write("HEAD", head+"\n")
}

func (l *layer) repositoryConfig(gitDir string) string {
	settings := append(neutralSettings(), "core.repositoryformatversion=0", "core.bare=false",
		"core.hooksPath="+filepath.Join(gitDir, "hooks"))
	// git-lfs finds the source's store through the alternates. Other filters
	// may need what only the source's git directory holds, such as a key.
	for _, key := range []string{"filter.lfs.clean", "filter.lfs.smudge", "filter.lfs.process"} {
		if value := l.source.Config.Get(key); value != "" {
			settings = append(settings, key+"="+value)
		}
	}
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	var config strings.Builder
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		section, name, _ := strings.CutLast(key, ".")
		fmt.Fprintf(&config, "[%s]\n\t%s = \"%s\"\n", section, name, escape.Replace(value))
	}
	return config.String()
}

// head returns the layer's commit if that has its tree, and else makes a child of it that does.
func (l *layer) head(ctx context.Context, gitDir string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", "-m", "The tree under test", string(l.tree)}
	if l.commit != "" {
		tree, err := l.source.Objects.Info(ctx, string(l.commit)+"^{tree}")
		if err != nil || model.OID(tree.ID) == l.tree {
			return string(l.commit), err
		}
		args = append(args, "-p", string(l.commit))
	}
	return l.source.In(l.dir).Git(args...).Env("GIT_DIR="+gitDir,
		"GIT_AUTHOR_NAME=decapod", "GIT_AUTHOR_EMAIL=decapod@localhost",
		"GIT_COMMITTER_NAME=decapod", "GIT_COMMITTER_EMAIL=decapod@localhost").Text(ctx)
}

// copyIfPresent keeps the file's time, by which git tells which entries of an index it can trust.
func copyIfPresent(from, to string) error {
	info, statErr := os.Stat(from)
	data, readErr := os.ReadFile(from)
	if err := cmp.Or(statErr, readErr); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
