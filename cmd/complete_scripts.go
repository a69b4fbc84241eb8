package cmd

import (
	"context"
	_ "embed" // the scripts
	"strings"

	"github.com/spf13/cobra"

	"git-decapod/internal/env"
	"git-decapod/model"
)

// The scripts are our own because cobra's know nothing of git's completion, and evaluate the line that is being typed.
var (
	//go:embed completion/git-decapod.bash
	bashScript string
	//go:embed completion/_git-decapod
	zshFunction string
	//go:embed completion/_git_decapod
	zshWrapperFunction string
	//go:embed completion/git-decapod.fish
	fishScript string
	//go:embed completion/conf.fish
	fishConf string
)

type completionInput struct{ Shell string }

type completionScript struct {
	Text string `json:"text"`
}

func (a *app) completion() *cobra.Command {
	return command(a, spec[completionInput, completionScript]{
		use: "completion SHELL", short: "Print the completion script for bash, zsh or fish",
		example: "source <(git decapod completion bash)\nsource <(git decapod completion zsh)\ngit decapod completion fish | source",
		op:      scriptFor, opens: never, cliOnly: "it is for a shell", essential: true,
		args:  firstArg(func(in *completionInput) *string { return &in.Shell }),
		print: func(p *printer, script completionScript) { _, _ = p.WriteString(script.Text) },
	})
}

func scriptFor(_ context.Context, _ *env.Env, in completionInput) (completionScript, error) {
	switch strings.ToLower(in.Shell) {
	case "bash":
		return completionScript{bashScript}, nil
	case "zsh":
		return completionScript{"_git-decapod() {\n" + zshFunction + "}\n_git_decapod() {\n" + zshWrapperFunction + "}\ncompdef _git-decapod git-decapod\n"}, nil
	case "fish":
		return completionScript{fishScript + fishConf}, nil
	}
	return completionScript{}, model.ExitUsage.Errorf("bad_shell", "there is no completion for %q", in.Shell).WithFix("use one of: bash, zsh, fish")
}
