package cmd_test

import "testing"

func TestTheLoopInEveryKindOfClone(t *testing.T) {
	t.Parallel()
	const clone = `git clone -q "file://$WORK/origin.git" clone `
	for name, script := range map[string]string{
		"spaces, accents and a symlink": `project; git clone -q origin.git "mon café's"; ln -s "mon café's" link; cd link/src; loop`,
		"worktree of a bare clone":      `project; git clone -q --bare origin.git bare.git; git -C bare.git worktree add -q ../tree main; cd tree; loop`,
		"separate git directory":        `project;` + clone + `--separate-git-dir store; cd clone; loop`,
		"worktreeConfig": `project;` + clone + `; cd clone; git config extensions.worktreeConfig true
			git worktree add -q ../linked; cd ../linked; git config --worktree user.email linked@example.com
			loop; has "$(git decapod log)" linked@example.com`,
		"shared objects":  `project; git clone -q --shared origin.git clone; cd clone; loop`,
		"no blobs":        `project;` + clone + `--filter=blob:none; cd clone; is $(git config remote.origin.promisor) true; loop`,
		"depth 1":         `project;` + clone + `--depth 1; cd clone; loop; is $(git rev-parse --is-shallow-repository) true`,
		"a single branch": `project; git -C first push -q --no-verify origin main:other;` + clone + `--single-branch -b other; cd clone; loop`,
		"trunk, and origin/HEAD unset": `git config --global init.defaultBranch trunk; project; git config --global init.defaultBranch main
			git -C first push -q --no-verify origin trunk~:refs/heads/main;` + clone + `; cd clone; git remote set-head origin -d
			loop; is $(git config decapod.base) trunk`,
		"master": `git config --global init.defaultBranch master; project; git config --global --unset init.defaultBranch;` + clone + `; cd clone; loop`,
		"no origin": `project;` + clone + `-o github; cd clone; fails 0 git decapod init; has "$out" 'git config decapod.remote github && git decapod init'
			git config decapod.remote github && git decapod init; loop`,
		"insteadOf and pushurl": `project; git config --global "url.$WORK/.insteadOf" team:; git clone -q team:origin.git clone; cd clone
			git config remote.origin.pushurl "file://$WORK/origin.git"; git config remote.origin.receivepack 'echo >>"$WORK/pushes"; git receive-pack'
			loop; test -s "$WORK/pushes"`,
		"core.sshCommand": `project; printf '%s\n' 'echo "$1" >>"$WORK/hosts"; exec sh -c "$2"' >ssh
			git config --global core.sshCommand "sh '$WORK/ssh'"; git config --global ssh.variant simple
			git clone -q "dev@host.invalid:$WORK/origin.git" clone; cd clone; loop; is "$(sort -u ../hosts)" dev@host.invalid`,
		"the user's own settings": `project;` + clone + `; cd clone; git tag -am Private private
			printf '%s\n' '#!/bin/sh' 'cat >/dev/null; printf "\n[GNUPG:] SIG_CREATED \n" >&2' \
				'echo "-----BEGIN PGP SIGNATURE-----"; echo "-----END PGP SIGNATURE-----"' >../gpg; chmod +x ../gpg
			for pair in commit.gpgSign=true "gpg.program=$WORK/gpg" diff.external=false diff.noprefix=true diff.renames=copies color.ui=always \
				push.followTags=true log.showSignature=true status.showUntrackedFiles=no status.short=true status.branch=true core.abbrev=5 \
				fetch.prune=true fetch.pruneTags=true transfer.fsckObjects=true merge.ff=false format.pretty=oneline column.ui=always i18n.logOutputEncoding=UTF-16; do
				git config "${pair%%=*}" "${pair#*=}"
			done
			export LC_ALL=C.UTF-8 LANGUAGE=de
			loop; git rev-parse --verify private; is "$(git -C ../origin.git tag)" ""
			is "$(git cat-file commit refs/decapod/state | grep -c gpgsig)" 0
			git decapod start --agent bot "$(git decapod todo add Later -q)"; git decapod agent show bot --json | grep todo.claim`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			newMachine(t).run(script)
		})
	}
}

func TestReftable(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"the loop":         `project; git clone -q origin.git clone; cd clone; is $(git rev-parse --show-ref-format) reftable; loop`,
		"beside pack-refs": `project; cd first; is $(git rev-parse --show-ref-format) reftable;` + writeBesideHousekeeping,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			m.needs("a git with reftable", "git init --ref-format=reftable probe")
			m.setenv("GIT_DEFAULT_REF_FORMAT=reftable")
			m.run(script)
		})
	}
}

// git's own commands may fail beside one another, and that is not what is tested.
const writeBesideHousekeeping = `
	(while [ ! -e ../stop ]; do git gc -q --prune=now || :; git pack-refs --all || :; git maintenance run --quiet || :; done) >/dev/null 2>&1 &
	keeper=$!
	trap 'touch ../stop; wait' EXIT
	writers=
	for writer in a b c; do
		(for n in 1 2 3 4; do git decapod todo claim -q $(git decapod todo add $writer$n -q); done) &
		writers="$writers $!"
	done
	for writer in $writers; do wait $writer; done
	touch ../stop; wait $keeper
	git gc -q --prune=now
	git fsck --strict
	is $(git decapod todo list | grep -c claimed) 12
	git clone -q ../origin.git ../fresh
	is $(git -C ../fresh decapod todo list | grep -c claimed) 12
`

func TestWritersBesideHousekeeping(t *testing.T) {
	t.Parallel()
	newMachine(t).run(`project; cd first;` + writeBesideHousekeeping)
}

// Each row changes a workspace, whose gate is the script "check". What was
// proven before the commit must be what is committed, and so may be pushed.
func TestTheTreeProvenIsTheTreeCommitted(t *testing.T) {
	t.Parallel()
	for name, row := range map[string]struct{ needs, project, change string }{
		"autocrlf": {project: `git config core.autocrlf true; echo '/check -text' >.gitattributes`, change: `
			printf 'two\r\n' >src/app.txt; echo 'grep -q two src/app.txt' >check`},
		"sparse checkout": {project: `git sparse-checkout set src .decapod`, change: `
			test ! -e docs; echo two >src/app.txt; echo 'grep -q manual docs/manual.txt' >check`},
		"a submodule": {project: `git init -q ../lib; echo old >../lib/file; git -C ../lib add file; git -C ../lib commit -qm Old
			git submodule -q add "$WORK/lib" lib`, change: `
			git submodule -q update --init; echo new >lib/file; git -C lib commit -qam New; echo 'grep -q new lib/file' >check`},
		"LFS": {needs: "git lfs version", project: `git lfs install --local; git lfs track '*.bin'`, change: `
			echo content >big.bin; echo 'grep -qx content big.bin' >check`},
		"a force-added ignored file": {project: `echo '*.gen' >.gitignore`, change: `
			echo kept >a.gen; git add -f a.gen; echo edited >a.gen; echo local >b.gen; echo 'grep -q edited a.gen && test ! -e b.gen' >check`},
		"odd names": {change: `
			echo x >src/café; echo x >'src/two
lines'; echo x >'src/-"quoted" *'; echo 'test -f src/café && test -f src/two?lines && test -f src/-?quoted*' >check`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			if row.needs != "" {
				m.needs(name, row.needs)
			}
			m.setenv("GATE=sh check", "PREPARE="+row.project)
			m.run(`project "$PREPARE"; cd first; cd "$(git decapod start --json | field path)"` + row.change + `
				git decapod prove
				git add --all; git commit -qm Change
				has "$(git decapod verify --json)" '"cached":true'
				git push -q
				echo false >check; git commit -qam Break; fails 1 git push; fails 1 git decapod prove`)
		})
	}
}
