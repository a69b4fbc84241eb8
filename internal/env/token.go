package env

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"git-decapod/internal/git"
	"git-decapod/internal/text"
	"git-decapod/model"
)

// maxToken is more than servers take in one header.
const maxToken = 16 << 10

// TokenFile is where the user's token for hosted state is kept.
func TokenFile() (string, error) {
	dir, err := dataDir()
	if err != nil {
		return "", model.ExitUsage.Errorf("no_home", "there is nowhere to keep a token: %w", err).WithFix("set HOME to a directory that you can write to")
	}
	return filepath.Join(dir, "decapod", "session_token.json"), nil
}

func dataDir() (string, error) {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return os.UserConfigDir()
	}
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}

// CheckSecret says what keeps a token out of an HTTP header, without repeating it.
func CheckSecret(secret string) error {
	switch {
	case secret == "":
		return errors.New("the token is empty")
	case len(secret) > maxToken:
		return fmt.Errorf("the token is longer than %d bytes", maxToken)
	case strings.ContainsFunc(secret, func(r rune) bool { return r <= ' ' || r > '~' }):
		return errors.New("the token holds a space, a line break or a character that is not ASCII")
	}
	return nil
}

// Token returns the user's token, or nil. One that cannot be used is warned of.
func (e *Env) Token() *git.Token {
	path, err := TokenFile()
	if err != nil {
		return nil
	}
	token, err := readToken(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		e.Warnf("%s is not used: %v (git decapod session login --url URL)", path, err)
	}
	return token
}

// readToken checks again all that login did, since people and other programs write the file too.
func readToken(path string) (*git.Token, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var token git.Token
	if json.Unmarshal([]byte(text.Decode(data)), &token) != nil {
		return nil, errors.New(`it is not a JSON object with a "token" and a "url"`)
	}
	if token.URL, err = git.SecureURL(token.URL); err != nil {
		return nil, fmt.Errorf(`its "url" %w`, err)
	}
	if err := CheckSecret(token.Secret); err != nil {
		return nil, err
	}
	return &token, nil
}
