package git

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// Config is the sections in use of git's effective configuration, includes and all,
// as it was when the repository was opened, plus what this process has set since.
type Config map[string][]string

// partInUse leaves out of a setting what only git reads, which may be a secret.
func partInUse(setting string) string {
	key, value, _ := strings.Cut(setting, "\n")
	switch section, _, _ := strings.Cut(key, "."); {
	case strings.HasSuffix(key, ".extraheader"):
		name, _, _ := strings.Cut(value, ":")
		return "http.extraheader\n" + name + ":"
	case strings.HasSuffix(key, ".proxy"):
	case slices.Contains([]string{"branch", "commit", "core", "decapod", "extensions", "filter", "gc", "gpg", "hook", "init",
		"maintenance", "receive", "remote", "submodule", "transfer", "user"}, section):
		return setting
	}
	return ""
}

func parseConfig(records []string) Config {
	config := make(Config, len(records))
	for _, record := range records {
		key, value, valued := strings.Cut(record, "\n")
		if !valued {
			value = "true"
		}
		config[key] = append(config[key], value)
	}
	return config
}

// canonical lowers a key's section and name; a subsection keeps its case.
func canonical(key string) string {
	first, last := strings.Index(key, "."), strings.LastIndex(key, ".")
	return strings.ToLower(key[:first]) + key[first:last] + strings.ToLower(key[last:])
}

// All returns every value of a key.
func (c Config) All(key string) []string { return c[canonical(key)] }

// Get returns the value of a key that wins, or "".
func (c Config) Get(key string) string {
	values := c.All(key)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// Bool reports whether a key is set to one of git's words for true.
func (c Config) Bool(key string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(c.Get(key)))
}

// HasRemote reports whether a remote of that name is configured.
func (c Config) HasRemote(name string) bool { return c.Get("remote."+name+".url") != "" }

// Subsections returns the names under a section, such as those of the remotes, in order.
func (c Config) Subsections(section string) []string {
	var names []string
	for key := range c {
		rest, within := strings.CutPrefix(key, section+".")
		if name, _, named := strings.CutLast(rest, "."); within && named {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Remotes returns the names of the remotes, in order.
func (c Config) Remotes() []string {
	return slices.DeleteFunc(c.Subsections("remote"), func(name string) bool { return !c.HasRemote(name) })
}

// writeConfig waits its turn, since git gives up at once on a locked configuration.
func (r *Repo) writeConfig(ctx context.Context, args ...string) error {
	const exitLocked, attempts, longestPause = 255, 40, 50 * time.Millisecond
	cmd := r.Git(append([]string{"config", "--local"}, args...)...)
	for attempt := 1; ; attempt++ {
		if err := cmd.Run(ctx); ExitCode(err) != exitLocked || attempt == attempts {
			return err
		}
		time.Sleep(rand.N(longestPause))
	}
}

// SetConfig sets a key in the repository's own configuration.
func (r *Repo) SetConfig(ctx context.Context, key, value string) error {
	if err := r.writeConfig(ctx, "--replace-all", "--", key, value); err != nil {
		return err
	}
	r.Config[canonical(key)] = []string{value}
	return nil
}

// AddConfig gives a key one more value, unless it already has that value.
func (r *Repo) AddConfig(ctx context.Context, key, value string) error {
	if slices.Contains(r.Config.All(key), value) {
		return nil
	}
	if err := r.writeConfig(ctx, "--replace-all", "--fixed-value", "--", key, value, value); err != nil {
		return err
	}
	r.Config[canonical(key)] = append(r.Config.All(key), value)
	return nil
}

// DropConfig takes one value away from a key in the repository's own configuration, if it is there.
func (r *Repo) DropConfig(ctx context.Context, key, value string) error {
	const exitAbsent = 5
	if err := r.writeConfig(ctx, "--unset-all", "--fixed-value", "--", key, value); err != nil && ExitCode(err) != exitAbsent {
		return err
	}
	r.Config[canonical(key)] = slices.DeleteFunc(slices.Clone(r.Config.All(key)), func(v string) bool { return v == value })
	return nil
}
