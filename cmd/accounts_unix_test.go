//go:build unix

package cmd_test

import (
	"os"
	"syscall"
	"testing"
)

const teamGroup = 60000

// publicMachine is one that other accounts can reach, program and all.
func publicMachine(t *testing.T) *machine {
	t.Helper()
	m := newMachine(t)
	m.run(`chmod 755 ..; chmod 777 .; mkdir -m 755 bin; cp "$(command -v git-decapod)" bin; chmod 755 bin/*
		git config --global safe.directory '*'; cp ~/.gitconfig gitconfig; chmod 644 gitconfig`)
	m.setenv("PATH=" + m.dir + "/bin:" + os.Getenv("PATH"))
	return m
}

// as returns the machine for another account. Unless the test runs as root, that is the same user in a new home.
func (m *machine) as(name string, uid uint32) *machine {
	other := *m
	if os.Getuid() == 0 {
		other.account = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uid, Gid: teamGroup}}
	}
	other.setenv("HOME=" + m.dir + "/" + name)
	other.run(`mkdir ~; cp gitconfig ~/.gitconfig; git config --global user.email ` + name + `@example.com`)
	return &other
}

func TestReadOnlyRepository(t *testing.T) {
	t.Parallel()
	publicMachine(t).as("agent", 60001).run(`project; git clone -q origin.git fresh; cd first
		git decapod prove; task=$(git decapod todo list -q); rm -r .git/decapod
		trap 'chmod -R u+w .git ../fresh/.git' EXIT
		chmod -R a-w .git ../fresh/.git
		has "$(git decapod todo list)" Earlier
		has "$(git decapod status)" Earlier
		git decapod todo show $task; git decapod log; git decapod verify
		for command in 'todo add More' "todo claim $task" start sync init 'prove --force'; do
			fails 6 git decapod $command --json
			has "$out" '"code":"read_only"'; has "$out" "write access to $WORK/first/.git"
		done
		echo new >untracked; fails 6 git decapod prove; has "$out" "write access to $WORK/first/.git"
		fails 6 git -C ../fresh decapod todo list; has "$out" "write access to $WORK/fresh/.git"
		chmod -R u+w .git; git decapod todo claim $task`)
}

func TestSharedRepository(t *testing.T) {
	t.Parallel()
	m := publicMachine(t)
	one, two := m.as("one", 60001), m.as("two", 60002)
	one.run(`umask 002; git config --global core.sharedRepository group; project
		git -C origin.git config core.sharedRepository group; git -C first config core.sharedRepository group
		rm -r first/.git/decapod`)
	const work = `umask 077; cd first; git decapod todo claim $(git decapod todo add "$HOME" -q); git decapod status; git decapod prove --force; git decapod sync
		is "$(find .git/decapod .git/objects .git/refs .git/logs ! -perm -040 -o -type d ! -perm -070)" ""
		is "$(find .git/decapod -type f ! -perm -060)" ""`
	one.run(work)
	two.run(work)
	one.run(`cd first; is $(git decapod todo list | grep -c claimed) 2; git fsck --strict`)
}
