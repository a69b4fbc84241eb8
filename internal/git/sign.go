package git

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh"
)

// git signs only commits and tags, so a statement is signed as the message of
// a commit whose every other byte is fixed. Only the signature is kept.
const (
	signerName  = "git decapod"
	signerEmail = "decapod@localhost"
	signedTree  = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
	signedTime  = "0 +0000"
)

// SignatureNamespace is the one in which git makes SSH signatures.
const SignatureNamespace = "git"

// SignedPayload returns the bytes that Sign has signed for a statement.
func SignedPayload(statement string) string {
	const who = signerName + " <" + signerEmail + "> " + signedTime
	return "tree " + signedTree + "\nauthor " + who + "\ncommitter " + who + "\n\n" + statement
}

// CanSign reports whether git is set up to sign with an SSH key.
func (r *Repo) CanSign() bool {
	return r.Config.Get("gpg.format") == "ssh" && (r.Config.Get("user.signingKey") != "" || r.Config.Get("gpg.ssh.defaultKeyCommand") != "")
}

// SigningKey returns the public half of the key that Sign would use. It is
// nil where only signing can tell, as with a key that a command chooses.
func (r *Repo) SigningKey(ctx context.Context) (ssh.PublicKey, error) {
	setting := r.Config.Get("user.signingKey")
	if !r.CanSign() || setting == "" {
		return nil, nil
	}
	if literal, ok := strings.CutPrefix(setting, "key::"); ok || strings.HasPrefix(setting, "ssh-") {
		return publicHalf([]byte(literal)), nil
	}
	if r.Config.Get("gpg.ssh.program") != "" {
		// What the name means is that program's affair.
		return nil, nil
	}
	path, err := r.Git("config", "--type=path", "user.signingKey").Text(ctx)
	if err != nil {
		return nil, err
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(cmp.Or(r.WorkTree, r.GitDir), path)
	}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		// ssh-keygen then looks in the agent for the key of this file.
		if public, failed := os.ReadFile(path + ".pub"); failed == nil {
			return publicHalf(public), nil
		}
	}
	return publicHalf(data), err
}

// publicHalf reads a public or a private key. A locked one holds its public half in the clear.
func publicHalf(data []byte) ssh.PublicKey {
	if key, _, _, _, err := ssh.ParseAuthorizedKey(data); err == nil {
		if certificate, ok := key.(*ssh.Certificate); ok {
			return certificate.Key
		}
		return key
	}
	private, err := ssh.ParsePrivateKey(data)
	if err == nil {
		return private.PublicKey()
	}
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok {
		return locked.PublicKey
	}
	return nil
}

// Sign has git sign a statement with the user's SSH key, and returns the armored signature.
func (r *Repo) Sign(ctx context.Context, statement string) (string, error) {
	var identity []string
	for _, role := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		identity = append(identity, role+"NAME="+signerName, role+"EMAIL="+signerEmail, role+"DATE=@"+signedTime)
	}
	commit, err := r.Git("-c", "i18n.commitEncoding=UTF-8", "commit-tree", "--gpg-sign", signedTree).
		Env(identity...).Stdin(strings.NewReader(statement)).Text(ctx)
	if err != nil {
		return "", err
	}
	raw, err := r.Git("cat-file", "commit", commit).Text(ctx)
	if err != nil {
		return "", err
	}
	headers, _, _ := strings.Cut(raw, "\n\n")
	_, signature, signed := strings.Cut(headers, "\ngpgsig ")
	if !signed {
		return "", errors.New("git made no signature")
	}
	return strings.ReplaceAll(signature, "\n ", "\n") + "\n", nil
}
