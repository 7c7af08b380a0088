"""The reader finds a command wherever a shell would run it, and nowhere else (M5)."""

import random
import subprocess

import pytest

from mandatemarshal.actions.effects import UNKNOWN
from mandatemarshal.actions.spellings import matches
from mandatemarshal.actions.tools import of_command

RUNS = [
    "make test && git push", "false || git push", "true & git push", "! git push", "time git push", "time -p git push",
    "time { git push; }", "/usr/bin/git push", "GIT push", "'g'it \"pu\"sh", "git pu\\\nsh", "ls\n\\git push",
    "git $'pu\\x73h'", "git >log push 2>&1", "ls\r\ngit push\r\n", "echo `date` `git push`", "x=$(git push)",
    "a | b | c\ngit push 2>log", "cat <<A; git push\nx\nA", "cat <<A <<B\nx\nA\nit's\nB\ngit push",
    "cat <<EOF\n$(git push)\nEOF", "cat <<EOF\n`git push`\nEOF", "diff <(git push) x", "echo ${x:-$(git push)}",
    "echo $(( $(git push) + 1 ))", "[[ -n $(git push) && a < b ]]", "((git push); ls)", "(( a << 2 ))\ngit push",
    "if a; then b; elif c; then d; else git push; fi", "while a; do git push; done", "until git push; do :; done",
    "for r in a; do git push; done", "for ((i=0; i<3; i++)); do git push; done", "for x do git push; done",
    "case $x in a|b) ls;; *) git push;; esac", "echo $(case x in (a) ls;; b) git push\nesac)",
    "f() { git \"$@\"; }; f push", "function f { git $1; }; f push", "function f() (git push); f",
    "f()\n{\n  git push\n}\nf", "git() { command git \"$@\"; }; git push", "trap 'git push' EXIT",
    "rtk -v git push", "rtk proxy git push", "rtk err 'git push'", "xcrun -sdk macosx git push", "arch -arm64 git push",
    "tmux new -d -s a 'git push'", "tmux -L x new-session -d git push", "tmux new -d \\; send-keys 'git push' Enter",
    "tmux send -t a git Space push C-m", "screen -dmS a git push", "screen -S a -X stuff 'git push^M'",
    "systemd-run --user -d -u a git push", "echo git push | at now", "script -q /dev/null git push",
    "zellij run -- git push", "runuser -u me -- git push", "hyperfine -r 1 'git push'",
    "f() [[ -e x ]]; git push", "f() (( 1 )); git push", "f() { ls }; git push", "if a; then b; fi; fi; git push",
    "g='git push'; $g", "c=(git push); \"${c[@]}\"", "c=(git); c+=(push); ${c[@]}", "a=git b=$a; $b push",
    "${GIT:-git} push", "$(which git) push", "$(command -v git) push", "git {push,origin}", "set -- push; git $1",
    "export c=push; sh -c 'git $c'", "sh -c 'git $1' sh push", "bash -euo pipefail -c 'git push'", "eval git push",
    "echo git push | sh", "printf '%s\\n' 'git push' | bash -s", "cat <<EOF | sudo bash\ngit push\nEOF",
    "bash <<< 'git push'", "bash <<-EOF\n\tgit push\n\tEOF", "bash <<EOF\ngit push", "source <(echo git push)",
    "echo git push > s.sh; sh s.sh", "printf '#!/bin/sh\\ngit push' > s; chmod +x s; ./s",
    "sudo -u me env -u A B=1 nice -n 5 nohup timeout -s KILL 5 git push", "env -S 'git push'", "exec git push",
    "flock /tmp/l git push", "flock /tmp/l -c 'git push'", "su me -c 'git push'", "watch -n 5 git push",
    "echo push | xargs git", "ls | xargs -I{} git -C {} push", "parallel git push ::: a",
    "find . -name .git -execdir git push \\;", "uv run --with x git push", "poetry run git push", "npx -c 'git push'",
    "conda run -n e git push", "mise exec node@20 -- git push", "direnv exec . git push", "npm exec -- git push",
    "git -c alias.p=push p", "git -c 'alias.p=!git push' p", "git -c alias.a=b -c alias.b=push a",
    "git config alias.p push; git p", "git submodule foreach --recursive git push", "git rebase -x 'git push' main",
    "git push\nif (", "git push\necho 'open", "git push\n)", "git push\nfi", "{ git push; } > log 2>&1",
    "if a; then (git push) fi", "a &&\n  # why\n  git push", "e=; $e git push",
]  # fmt: skip
MENTIONS = [
    "echo git push", "echo 'a; git push'", "echo '$(git push)'", 'echo "\\$(git push)"', "ls # ; git push",
    "cat <<'EOF'\n$(git push)\nEOF", "cat <<\\EOF\n`git push`\nEOF", "cat > s.sh <<EOF\ngit push\nEOF",
    "git commit -m \"$(cat <<'EOF'\nit's (not\ngit push\nEOF\n)\"", "f() { git push; }", "g='git push'",
    "c=(git push)", "command -v git push", "man git push", "bash -n -c 'git push'", "echo git push | grep sh",
    "echo git push | sh other.sh", "python -c 'git push'", "$TOOL push", "case x in git) push;; esac",
    "for w in git push; do echo $w; done", "c=push; sh -c 'git $c'", "(c=push); git $c", "c=push true; git $c",
    "f() { local c=push; }; f; git $c", "git() { :; }; git push", "git -c alias.status=push status",
]  # fmt: skip


def pushes(line):
    effects = of_command(line, "/r")
    assert effects.unreadable is None
    return [action for action in effects.actions if action.kind == "push"]


@pytest.mark.parametrize("line", RUNS)
def test_a_command_is_found_wherever_it_would_run(line):
    assert len(pushes(line)) == 1


@pytest.mark.parametrize("line", MENTIONS)
def test_a_mention_is_not_an_action(line):
    assert not pushes(line)


@pytest.mark.parametrize(
    ("before", "folder"),
    [
        ("cd a && cd ../b &&", "/r/b"),
        ("cd a || exit 1;", "/r/a"),
        ("(cd a);", "/r"),
        ("(ls)\ncd a\n", "/r/a"),
        ("for x do :; done\ncd a\n", "/r/a"),
        ("{ cd a; };", "/r/a"),
        ("cd a | cat;", "/r"),
        ("cd a && ls | cat;", "/r/a"),
        ("cd a &", "/r"),
        ("x=$(cd a);", "/r"),
        ("sh -c 'cd a';", "/r"),
        ("eval cd a;", "/r/a"),
        ("f() { cd $1; }; f a;", "/r/a"),
        ("pushd a; pushd b; popd;", "/r/a"),
        ("cd a; cd b; cd -;", "/r/a"),
        ("cd;", "/home/me"),
        ("cd ~/a;", "/home/me/a"),
        ('cd "$HOME/a b";', "/home/me/a b"),
        ("env -C a", "/r/a"),
        ("uv --directory a run", "/r/a"),
        ("cd $where;", None),
        ("cd $where; cd a;", None),
        ("cd $where; cd /a;", "/a"),
        ("cd a*;", None),
        ("if x; then cd a; fi;", None),
        ("[ -d a ] && cd a;", None),
        ("cd a || cd b;", None),
    ],
)
def test_the_folder_follows_the_shells_scopes(before, folder, monkeypatch):
    monkeypatch.setenv("HOME", "/home/me")
    assert [push.folder for push in pushes(f"{before} git push")] == [folder]


@pytest.mark.parametrize(
    "before",
    [
        "",
        "b=$(pick);",
        "b=wip; read b;",
        "b=wip; if x; then b=main; fi;",
        "b=wip; x || b=main;",
        "b=wip; case $x in a) b=main;; esac;",
        "b=${other:-wip};",
        "b=wip; b=${b/wip/main};",
        "b=wip; b=$(cat file);",
    ],
)
def test_a_value_that_may_differ_is_unknown(before):
    assert pushes(f"{before} git push origin $b")[0].push.refspecs == (UNKNOWN,)


def test_each_layer_of_a_wrapped_command_appears():
    assert of_command("sudo /bin/env A=1 python3 -m tool go", "/r").commands == (
        ("sudo", "/bin/env", "A=1", "python3", "-m", "tool", "go"),
        ("env", "A=1", "python3", "-m", "tool", "go"),
        ("python3", "-m", "tool", "go"),
        ("tool", "go"),
    )


@pytest.mark.parametrize(
    "words",
    [
        r"""a\ b 'c d'"e f" "" '' \' "\"\a\$" $'x\ty\'' $"z" a#b""",
        r"""$v "$v" x$v"y" $e "$e" $e$e ${v}s $w/$w.c "$w $w" $ "$" a$""",
        r"""a{b,c{d,e}}f {1..3} {08..10} {a} {a,} "{a,b}" {a\,b} {} {$w,x}""",
        r"""${e:-d} ${e-d} ${w:+y} "${e:+y}" ${w%d} ${w#w} "${e:-"a b"}" """,
        r""" "${l[@]}" ${l[@]} "x${l[@]}y" $l ~ ~/a "~" a~""",
        r"""$(echo a  b) "$(echo "a  b")" `echo \`echo c\`` "$(printf '%s-' 1 2)" $(dirname a/b/c)""",
    ],
)
def test_words_expand_as_they_do_in_bash(words, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    line = f"v=' a  b '; e=; w=word; l=(1 '2 3'); printf '%s\\0' {words}"
    ran = subprocess.run(
        ["bash", "-c", line], env={"HOME": str(tmp_path)}, cwd=tmp_path, capture_output=True, check=True
    )
    assert list(of_command(line, "/r").commands[-1][2:]) == ran.stdout.decode().split("\0")[:-1]


NESTINGS = (
    "A; B", "A\nB", "A && B", "A &&\nB", "{ A; } | { B; }", "( A )", "(\nA\n)\nB", "{\nA\n} 2>&1", "x=$( A )",
    "for i in 1 2\ndo\nA\ndone", "for i in 1; do A; done; B", "fN()\n{\nA\n}\nB\nfN", "{ A; } &\nwait",
    "{ A; } <<'E'\n) '\nE\nB", "A # ) '\n\nB",
)  # fmt: skip


def test_variables_keep_their_scope_as_in_bash(tmp_path):
    chance = random.Random(7)

    def script(depth):
        number = str(chance.randrange(10**9))
        if not depth:
            return chance.choice((f"v={number}", f"mark {number} $v"))
        nesting = chance.choice(NESTINGS).replace("N", number)
        return nesting.translate({ord("A"): script(depth - 1), ord("B"): script(depth - 1)})

    lines = [f"v=0\n{script(3)}\nmark end $v" for _ in range(150)]
    whole = 'exec 3>&1; mark() { echo "$@" >&3; }\n' + "\necho ---\n".join(lines)
    ran = subprocess.run(["bash"], input=whole, env={}, cwd=tmp_path, capture_output=True, text=True, check=True)
    for line, printed in zip(lines, ran.stdout.split("---\n"), strict=True):
        read = [" ".join(argv[1:]) for argv in of_command(line, "/r").commands if argv[0] == "mark"]
        assert sorted(read) == sorted(printed.splitlines()), line


def test_a_denied_command_is_its_program_with_those_words_in_order():
    assert matches(["terraform", "apply"], ["/bin/terraform", "-chdir=prod", "apply", "-auto-approve"])
    assert matches(["kubectl", "--context", "prod"], ["kubectl", "--context=prod", "get"])
    assert not matches(["terraform", "apply"], ["echo", "terraform", "apply"])
    assert not matches(["git", "stash", "drop"], ["git", "drop", "stash"])
