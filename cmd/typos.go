package cmd

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"git-decapod/model"
)

func unknownCommand(c *cobra.Command, name string) error {
	unknown := model.ExitUsage.Errorf("usage", "%q is not a command of %s", name, c.CommandPath())
	// One that is spelt right may only lack its group, as claim does todo.
	var near []string
	for _, group := range c.Commands() {
		for _, command := range group.Commands() {
			if command.Name() == name && !group.Hidden {
				near = append(near, group.Name()+" "+name)
			}
		}
	}
	if len(near) == 0 {
		near = c.SuggestionsFor(name)
	}
	if len(near) > 0 {
		return unknown.WithFix("did you mean: %s %s", c.CommandPath(), strings.Join(near, ", or "))
	}
	return unknown.WithFix("%s -h", c.CommandPath())
}

func flagError(c *cobra.Command, err error) error {
	// The flags of a mistyped command are unknown too, but they are not the cause.
	if words := c.Flags().Args(); c.HasSubCommands() && len(words) > 0 {
		return unknownCommand(c, words[0])
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	word := unknown.GetSpecifiedName()
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		// A long flag with one dash reads as a run of short ones.
		word, _, _ = strings.Cut(letters, "=")
	}
	var names []string
	c.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, flag.Name)
		}
	})
	if near, ok := model.Nearest(word, names); ok {
		return model.ExitUsage.Errorf("usage", "%w", err).WithFix("did you mean --%s? If not: %s -h", near, c.CommandPath())
	}
	return err
}
