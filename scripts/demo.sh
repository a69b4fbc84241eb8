#!/bin/sh
# Runs the whole loop in a throwaway repository, and fails if a step does not do
# what the narration says. The argument is the directory that holds git-decapod.
set -eu

bin=$(CDPATH='' cd -- "${1:-bin}" && pwd)
[ -x "$bin/git-decapod" ] || { echo "There is no git-decapod in $bin. Run: make demo" >&2; exit 2; }

work=$(mktemp -d "${TMPDIR:-/tmp}/decapod-demo.XXXXXX")
trap 'cd / && rm -rf "$work"' EXIT
trap 'exit 130' HUP INT TERM
work=$(cd "$work" && pwd -P)

# Nothing of the user's is read or written, even when a git hook runs this.
for name in $(env | sed -nE 's/^((GIT|DECAPOD|XDG)_[A-Za-z0-9_]*)=.*/\1/p'); do unset "$name"; done
unset MAKEFLAGS MAKELEVEL MFLAGS
export HOME="$work/home" PATH="$bin:$PATH" GIT_CONFIG_NOSYSTEM=1 LC_ALL=C
mkdir "$HOME"
git config --global user.name Dev
git config --global user.email dev@example.com
git config --global init.defaultBranch main

bold='' plain=''
if [ -t 1 ] && [ -z "${NO_COLOR:-}" ]; then bold=$(printf '\033[1m') plain=$(printf '\033[0m'); fi

say() { printf '\n%s# %s%s\n' "$bold" "$1" "$plain"; }

fail() {
	printf '\nThe demo failed: %s\n' "$1" >&2
	exit 1
}

# exits CODE LINE shows a command line and runs it.
exits() {
	printf '$ %s\n' "$2"
	code=0
	eval "$2" >"$work/output" 2>&1 </dev/null || code=$?
	sed 's/^./  &/' "$work/output"
	[ "$code" = "$1" ] || fail "that exited with $code, not $1"
}

run() { exits 0 "$1"; }
printed() { grep -qE -- "$1" "$work/output" || fail "that did not print /$1/"; }
on_remote() { git -C "$work/origin.git" rev-parse --verify --quiet "refs/heads/$1" || :; }

say "A small project with a test, and a bare remote."
git init --quiet --bare "$work/origin.git"
git init --quiet "$work/project"
cd "$work/project"
git remote add origin "$work/origin.git"
printf 'test:\n\t@sh test.sh\n' >Makefile
echo 'echo "Hello, world"' >greet.sh
cat >test.sh <<'END'
said=$(sh greet.sh)
[ "$said" = "Hello, world" ] || { echo "expected 'Hello, world', got '$said'"; exit 1; }
END
git add .
git commit --quiet --message 'Greet the world'
git push --quiet --set-upstream origin main
run 'git ls-files'

say "init finds the test, makes it a gate and installs the hooks."
run 'git decapod init'
printed 'make test'
run "git add .decapod && git commit -qm 'Add git decapod' && git push -q"

say "Two tasks. The second waits for the first."
run "git decapod todo add 'Greet by name'"
task=$(git decapod todo ready --quiet)
run "git decapod todo add 'Greet in French' --depends-on $task"
run 'git decapod todo list'
printed 'blocked +Greet in French'

say "An agent takes the next ready task, and gets a worktree of its own."
run 'git decapod start --agent bot'
printed 'Greet by name'
run "cd $(echo .decapod/workspaces/*)"
branch=$(git branch --show-current)

say "Its first try has a bug. Nothing has proven it, so the push is refused."
echo 'echo "Hello, $1"' >greet.sh
run "git commit -qam 'Greet by name'"
exits 1 'git push'
printed 'unproven +test'

say "prove runs the gate in a clean checkout and records the failure. The task cannot be closed either."
exits 1 'git decapod prove'
printed "expected 'Hello, world'"
exits 1 'git decapod todo done'
[ -z "$(on_remote "$branch")" ] || fail "unproven code reached the remote"

say "The agent mends it. The proof is of this exact tree, so it holds once that is committed."
echo 'echo "Hello, ${1:-world}"' >greet.sh
run 'git decapod prove'
printed 'passed +test'
run "git commit -qam 'Keep the default greeting'"
tip=$(git rev-parse HEAD)

say "finish pushes the branch and marks the task done."
run 'git decapod finish'
[ "$(on_remote "$branch")" = "$tip" ] || fail "the branch is not on the remote"

say "land proves the merged tree and advances main, which frees the second task."
run 'git decapod land'
printed 'Greet in French'
[ "$(on_remote main)" = "$tip" ] || fail "main did not advance"

say "A second clone sees the tasks, the proof and who did what. It all came through the remote."
cd "$work"
run 'git clone -q origin.git second && cd second'
run 'git decapod todo list --all'
printed 'landed +Greet by name'
printed 'ready +Greet in French'
run 'git decapod verify'
printed 'passed +test'
run 'git decapod log'
printed 'bot/'
run 'sh greet.sh again'
printed '^Hello, again$'

say "That is the loop. To use it on a project of yours: make install, then git decapod init there."
