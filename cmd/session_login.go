package cmd

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"git-decapod/internal/env"
	"git-decapod/internal/sessions"
)

func (a *app) login() *cobra.Command {
	var in sessions.LoginInput
	c := command(a, spec[none, sessions.Login]{
		opens: never, cliOnly: "it reads a token from standard input",
		op:  func(context.Context, *env.Env, none) (sessions.Login, error) { return sessions.LogIn(in, a.readSecret) },
		use: "login", short: "Keep a token, read from standard input, for the repository that holds the state",
		example: "git decapod session login --url https://example.com/team/state.git < token.txt",
		flags: func(f flagSet, _ *none) {
			f.StringVar(&in.URL, "url", "", "the one `URL` that the token goes to")
			f.StringVar(&in.Username, "username", "", "send it as this user's password (Basic), and not as a Bearer token")
		},
		print: func(p *printer, login sessions.Login) { p.Line("Kept the token for %s.", login.URL) },
	})
	// The usual complaint repeats the argument, which here is likely to be the token.
	c.Args = func(_ *cobra.Command, args []string) error {
		if len(args) > 0 || in.URL == "" {
			return errors.New("git decapod session login needs --url, and takes the token only on standard input")
		}
		return nil
	}
	return c
}

func (a *app) logout() *cobra.Command {
	return command(a, spec[none, sessions.LoggedOut]{
		opens: never,
		op:    func(context.Context, *env.Env, none) (sessions.LoggedOut, error) { return sessions.LogOut() },
		use:   "logout", short: "Remove the token; git's own credentials apply again",
		example: "git decapod session logout",
		print: func(p *printer, out sessions.LoggedOut) {
			if out.Removed {
				p.Line("Removed the token.")
			} else {
				p.Line("There was no token.")
			}
		},
	})
}

// readSecret shows nothing on a terminal. Raw mode makes an interrupt mere
// input, so that the terminal gets its echo back.
func (a *app) readSecret() (string, error) {
	file, ok := a.in.(*os.File)
	if !ok || !isTerminal(file) {
		return a.readText("-")
	}
	before, err := term.MakeRaw(int(file.Fd()))
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(int(file.Fd()), before) }()
	secret, err := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{file, a.voice.Output()}, "").ReadPassword("Token: ")
	if errors.Is(err, io.EOF) {
		return "", nil
	}
	return secret, err
}
