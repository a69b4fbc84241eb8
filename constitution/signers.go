package constitution

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"git-decapod/internal/git"
	"git-decapod/internal/text"
	"git-decapod/model"
)

// Signers are the keys of allowed_signers, each with the identities that it may sign for.
type Signers []signer

type signer struct {
	identities []string
	key        ssh.PublicKey
}

// ParseSigners reads a file in the format of ssh-keygen's ALLOWED SIGNERS.
func ParseSigners(data []byte) (Signers, error) {
	refuse := func(line int, problem, fix string) error {
		return model.ExitUsage.Errorf("bad_policy", "%s:%d: %s", model.SignersFile, line, problem).WithFix("%s", fix)
	}
	if len(data) > MaxFileSize {
		return nil, refuse(1, fmt.Sprintf("the file is larger than %d bytes", MaxFileSize), "list fewer keys")
	}
	var signers Signers
	for i, line := range strings.Split(strings.ReplaceAll(text.DecodeLines(data), "\r", "\n"), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		identities := strings.Fields(line)[0]
		key, _, options, _, err := ssh.ParseAuthorizedKey([]byte(line[len(identities):]))
		if err != nil {
			return nil, refuse(i+1, "it is not an email followed by a public key", "write a line such as: you@example.com ssh-ed25519 AAAA...")
		}
		if strings.HasSuffix(identities, ",") {
			return nil, refuse(i+1, "its list of emails may hold no spaces", "write it as in: you@example.com,you@example.org")
		}
		if strings.ContainsAny(identities, "*?!") {
			return nil, refuse(i+1, "it names its signers by a pattern", "list each email in full, with commas between them")
		}
		forGit := true
		for _, option := range options {
			name, value, _ := strings.Cut(option, "=")
			if !strings.EqualFold(name, "namespaces") {
				// A record's time is its writer's word, so it cannot decide whether a key was valid.
				return nil, refuse(i+1, "the option "+name+" is not supported", "list plain keys, and remove a key's line when it should no longer count")
			}
			forGit = admitsGit(commaList(value))
		}
		if forGit {
			signers = append(signers, signer{identities: commaList(identities), key: key})
		}
	}
	return signers, nil
}

// admitsGit reads namespaces as ssh-keygen does: some pattern matches, and no negated one.
func admitsGit(patterns []string) (admits bool) {
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if matches, _ := path.Match(pattern, git.SignatureNamespace); matches && negated {
			return false
		} else if matches {
			admits = true
		}
	}
	return admits
}

func commaList(quoted string) []string { return strings.Split(strings.Trim(quoted, `"`), ",") }

// Of returns the identities of the listed key that signed a statement, or none.
func (s Signers) Of(statement string, armored model.Text) []string {
	signature, err := sshsig.Unarmor([]byte(armored))
	if err != nil {
		return nil
	}
	var identities []string
	for _, listed := range s {
		if bytes.Equal(listed.key.Marshal(), signature.PublicKey.Marshal()) &&
			sshsig.Verify(strings.NewReader(git.SignedPayload(statement)), signature, listed.key, signature.HashAlgorithm, git.SignatureNamespace) == nil {
			identities = append(identities, listed.identities...)
		}
	}
	return identities
}

// Holding returns the identities that a key is listed for.
func (s Signers) Holding(key ssh.PublicKey) (identities []string) {
	for _, listed := range s {
		if bytes.Equal(listed.key.Marshal(), key.Marshal()) {
			identities = append(identities, listed.identities...)
		}
	}
	return identities
}

// Cover refuses a list of keys that would lock the project: one by which no
// maintainer could approve anything, or none of the policy's runners sign.
func (s Signers) Cover(policy model.Policy) error {
	has := func(wanted func(identity string) bool) bool {
		return slices.ContainsFunc(s, func(listed signer) bool { return slices.ContainsFunc(listed.identities, wanted) })
	}
	var missing string
	if !has(func(id string) bool { return policy.MayApprove(model.Person(id)) }) {
		missing = "maintainer"
	} else if len(policy.Runners) > 0 && !has(func(id string) bool { return policy.IsRunner(id) }) {
		missing = "runner"
	} else {
		return nil
	}
	return model.ExitUsage.Errorf("bad_policy", "%s lists the key of no %s of %s", model.SignersFile, missing, model.PolicyFile).
		WithFix("add a line with their email and their public key, as in: you@example.com ssh-ed25519 AAAA...")
}
