package cmd

import (
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"git-decapod/internal/proofs"
	"git-decapod/internal/tasks"
	"git-decapod/internal/text"
	"git-decapod/model"
)

// flagSet adds the flags that several commands share.
type flagSet struct {
	*pflag.FlagSet
	app *app
}

// typed is a flag that hands its value to a function.
type typed struct {
	kind string
	set  func(string) error
}

func (t typed) Set(value string) error { return t.set(value) }
func (t typed) Type() string           { return t.kind }
func (t typed) String() string         { return "" }

// optional declares a flag whose absence differs from an empty value.
func (f flagSet) optional(target **string, name, short, usage string) {
	f.VarP(typed{"string", func(value string) error { *target = &value; return nil }}, name, short, usage)
}

func (f flagSet) priority(target **int, usage string) {
	f.VarP(typed{"0-4", func(value string) error {
		priority, err := strconv.Atoi(strings.TrimPrefix(strings.ToLower(value), "p"))
		if err != nil {
			return model.ExitUsage.Errorf("bad_priority", "%q is not a priority", value).WithFix("use 0 (most urgent) to %d", model.LowestPriority)
		}
		*target = &priority
		return nil
	}}, "priority", "p", usage)
}

// list declares a repeatable flag, each of whose values may hold several, parted by commas.
func (f flagSet) list(target *[]string, name, short, usage string) {
	f.VarP(typed{"list", func(value string) error {
		for item := range strings.SplitSeq(value, ",") {
			if item = strings.TrimSpace(item); item == "" {
				return errEmpty("a value")
			}
			*target = append(*target, item)
		}
		return nil
	}}, name, short, usage+" (repeatable)")
}

// errEmpty keeps an unset shell variable from turning "this one" into "any", "none" or "the current one".
func errEmpty(what string) error {
	return model.ExitUsage.Errorf("empty_argument", "%s is empty", what).WithFix("give it a value, or leave it out")
}

// checkFilled refuses a plain string flag that was given nothing.
func checkFilled(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(flag *pflag.Flag) {
		if _, own := flag.Value.(typed); !own && strings.TrimSpace(flag.Value.String()) == "" {
			err = errEmpty("--" + flag.Name)
		}
	})
	return err
}

// text declares --NAME, which takes "-" for standard input, and --NAME-file.
func (f flagSet) text(name, short, usage string, set func(string)) {
	given := false
	once := func(content string) error {
		if given {
			return model.ExitUsage.Errorf("usage", "the %s was given twice", name).WithFix("give --%[1]s or --%[1]s-file, once", name)
		}
		given = true
		set(content)
		return nil
	}
	fromFile := func(path string) error {
		content, err := f.app.readText(path)
		if err != nil {
			return err
		}
		return once(content)
	}
	f.VarP(typed{"text", func(value string) error {
		if value == "-" {
			return fromFile(value)
		}
		return once(value)
	}}, name, short, usage+`; "-" reads standard input`)
	f.Var(typed{"path", fromFile}, name+"-file", "read the "+name+" from a file")
}

// readText reads a file, or standard input for "-", as any editor may have saved it.
func (a *app) readText(path string) (string, error) {
	in := a.in
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", model.ExitUsage.Errorf("bad_file", "%w", err).WithFix("check the file's name")
		}
		defer file.Close()
		in = file
	}
	// CRLF line ends can double a text that is within the limit.
	const most = 2 * model.MaxTextSize
	data, err := io.ReadAll(io.LimitReader(text.Decoding(in), most+1))
	if len(data) > most {
		return "", model.Text(data).Check("text")
	}
	if err != nil {
		return "", model.ExitUsage.Errorf("bad_file", "%w", err).WithFix("name a text file")
	}
	return string(data), nil
}

func (f flagSet) limit(target *int, preset int) {
	f.IntVarP(target, "limit", "n", preset, "show at most this many; 0 shows all")
}

func (f flagSet) running(target *proofs.Running) {
	f.IntVarP(&target.Jobs, "jobs", "j", 0, "how many gates run at once (default: one for each processor)")
	f.BoolVar(&target.AcceptChecks, "accept-checks", false, "run a task's checks although they were neither written nor claimed in this clone")
}

// each declares a repeatable flag whose values are taken whole, commas and all.
func (f flagSet) each(target *[]string, name, usage string) {
	f.Var(typed{"string", func(value string) error {
		if strings.TrimSpace(value) == "" {
			return errEmpty("a value")
		}
		*target = append(*target, value)
		return nil
	}}, name, usage+" (repeatable)")
}

func (f flagSet) base(target *string) {
	f.StringVar(target, "base", "", "measure the change from this `revision`, and take its policy")
}

func (f flagSet) filter(filter *tasks.Filter) {
	f.StringVarP(&filter.Kind, "kind", "k", "", "only tasks of this kind")
	f.priority(&filter.Priority, "only tasks of this priority")
	f.list(&filter.Tags, "tag", "t", "only tasks with this `tag`")
	f.StringVar(&filter.Parent, "parent", "", "only the children of this `task`")
}
