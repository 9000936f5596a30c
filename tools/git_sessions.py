"""Seeded random work on a repository: edits and git commands, as lines of shell, for git_differential.py."""
import re
import shlex
from random import Random

PATHS = ["a.c", "b.py", "notes", "src/m.c", "src/n.c", "src/lib/x.h", "lib/m.c", "doc/a b", "doc/é", "out.log",
         "src.txt"]
# Few and alike, so that a change can be placed in several ways.
LINES = ["", "", "}", "{", "  }", "  return 0;", "int main()", "def f():", "    pass", "\tx = 1;", "  if (x) {", "# note",
         "y ", "else"]
WORDS = {
    "path": PATHS,
    "spec": [*PATHS, ".", ".", "src", "src/", "doc", "*.c", ":!src", "lib"],
    "branch": ["main", "one", "two", "topic/x"],
    "tag": ["v1", "v1.10", "v1.9"],
    "rev": ["HEAD", "HEAD~", "HEAD~2", "HEAD^2", "main", "one", "two", "topic/x", "one~", "v1", "@{-1}", "HEAD@{2}"],
    "rules": ["*.log", "doc/", "/notes", "*.c\n!m.c", "src/**/x.h", "lib"],
}
DIFF = ("[|||--stat|--numstat|--name-status|--name-only|--summary|--shortstat|--raw|--stat -p|-U0|-U1|-w|-b|-R|-W|"
        "--check|--patience|--histogram|--word-diff|--no-renames|--quiet|--compact-summary|-M30%|--diff-filter=AD|"
        "--ignore-blank-lines|--no-prefix]")
FORMAT = ("[|--oneline|--oneline|--pretty=fuller|--pretty=short|--pretty=raw|--format=%h%d%n%p:%s|"
          "--pretty=format:%an%+b%ad|--oneline --decorate]")
# Each has its weight. [a|b] is a choice, and <word> one of WORDS.
COMMANDS = [
    (14, "git add -A; git commit -m <message>"),
    (3, "git add [|-u|-A|-f|-N|-n|-v] <spec>"),
    (3, "git commit [-a|--amend|--allow-empty|-s|-a --dry-run|<path>|] -m <message>"),
    (2, "git commit -a --no-edit"),
    (2, "git rm [|-r|-f|--cached|-rf] <spec>"),
    (2, "git mv [|-f|-v] [<path> <path>|<path> src|src lib|lib src|doc papers]"),
    (4, "git status [|-s|-sb|--porcelain|--porcelain=v2 -b|-uall|-uno|--ignored|-s --ignored -uall|-- <spec>]"),
    (1, "git -C src [status|status -s|diff --relative|ls-files|grep -n x|clean -nd|ls-tree HEAD|add .]"),
    (8, f"git diff {DIFF} [|||--cached|HEAD|<rev>|<rev> <rev>|<rev>...<rev>|--cached <rev>] [||-- <spec>]"),
    (4, f"git log {FORMAT} [|--all|--all|<rev>..<rev>|<rev>...<rev>|-3|--first-parent|--no-merges] [|--graph|--graph|"
        "--reverse|--topo-order] [||--stat|-p|-- <spec>]"),
    (1, "git log --oneline [--follow -- <path>|-Sreturn|-Gpass|--grep=1|--full-history -- <path>|-m --name-status|"
        "--parents -- <spec>]"),
    (2, f"git show {FORMAT} [||--stat|--name-status|-s] [|<rev>|<rev>:<path>|<tag>]"),
    (7, "git [checkout|checkout|switch|checkout -f] [<branch>|<branch>|<branch>|-|--detach <rev>]"),
    (3, "git [checkout -b|checkout -B|switch -c] <branch> [|<rev>]"),
    (3, "git checkout [|--|<rev> --|<rev>|--ours|--theirs] <spec>"),
    (2, "git restore [|--staged|-SW|-s <rev>|-s <rev> -S] <spec>"),
    (3, "git reset [|--hard|--hard|--soft|--merge|--keep|-q] [|<rev>]"),
    (1, "git reset [|<rev>] -- <spec>"),
    (1, "git clean [-n|-nd|-fd|-fdx|-ndX|-f|-nx] [|<spec>]"),
    (3, "git stash [||-u|-k|push -m note|push -- <path>|pop|pop|apply|apply --index|drop|list|show|show -p]"),
    (6, "git merge [|||--no-ff|--squash|--no-commit|-X ours|-X theirs|--ff-only] <branch>"),
    (1, "git [merge|cherry-pick|revert] --abort"),
    (3, "git [cherry-pick|cherry-pick -x|cherry-pick -n|revert --no-edit|revert -n] [<rev>|<rev>|<rev>~2..<rev>]"),
    (1, "git [cherry-pick|revert] [--continue|--skip]"),
    (2, "git diff [|--binary|-U1] [HEAD|HEAD <rev>|<rev>~ <rev>] > ../patch; git apply [|-R|--check|--index|--cached|"
        "--3way|--reject|--stat|--numstat --summary] ../patch"),
    (2, "git branch [|-v|-a|--merged|--contains <rev>|<branch>|-d <branch>|-D <branch>|-m <branch>|-f <branch> <rev>|"
        "--show-current]"),
    (1, "git tag [|<tag>|-f <tag> <rev>|-a -m <message> <tag>|-d <tag>|-n|--sort=-v:refname|--contains <rev>]"),
    (1, "git grep [|-n|-c|-l|-i|-w|-v -c|-C1|-o|--cached|-p] [x|return|'^}'|main] [|<rev>] [|-- <spec>]"),
    (2, "git blame [-s|-s -w|-s -L2,+3|-s -n -f|HEAD|--porcelain <rev>] -- <path>"),
    (1, "git reflog [|<branch>|-3]"),
    (1, "git [rev-parse|rev-parse --short|rev-parse --abbrev-ref|rev-list|rev-list --count|cat-file -p|ls-tree -r|"
        "ls-tree -l|merge-base HEAD] <rev>"),
    (1, "git ls-files [|-s|-m|-d|-u|-o|-o --exclude-standard|-o --directory|-oi --exclude-standard|-t] [|<spec>]"),
    (1, "git check-ignore [|-v] <path> <path>"),
    (1, "echo <rules> > .gitignore"),
    (1, "[chmod +x|chmod -x|rm -f|rm -f] <path>"),
    (1, "[printf 'no end' >>|printf 'a\\0b' >|: >] <path>"),
    (1, "[mv|cp] <path> <path>"),
    (1, "rm -rf [src/lib|notes]; [echo x > src/lib|mkdir notes && echo y > notes/in|:]"),
]


def text(rng: Random, most: int) -> str:
    count = rng.randint(1, most)
    lines = [rng.choice(LINES) if rng.random() < 0.6 else f"line {rng.randrange(60)}" for _ in range(count)]
    return shlex.quote("".join(line + "\n" for line in lines))


def new_file(rng: Random, path: str) -> str:
    return f"mkdir -p {shlex.quote(path.rpartition('/')[0] or '.')}; printf %s {text(rng, 40)} > {shlex.quote(path)}"


def edit(rng: Random) -> str:
    path = rng.choice(PATHS)
    if rng.random() < 0.15:
        return new_file(rng, path)
    name, line = shlex.quote(path), rng.randrange(25)
    return (f"{{ head -n {line} {name} && printf %s {text(rng, 4)} && tail -n +{line + rng.randint(1, 4)} {name}; }}"
            f" > ../new && cat ../new > {name}")


def command(rng: Random) -> str:
    pattern = rng.choices([each for _, each in COMMANDS], [weight for weight, _ in COMMANDS])[0]
    pattern = re.sub(r"\[(.*?)\]", lambda match: rng.choice(match[1].split("|")), pattern)
    pattern = pattern.replace("<message>", f"'work {rng.randrange(100)}'" + rng.choice(["", "", " -m 'a body'"]))
    return re.sub(r"<(\w+)>", lambda match: shlex.quote(rng.choice(WORDS[match[1]])), pattern)


def session(rng: Random, length: int) -> list[str]:
    start = ["git init -q -b main", *(new_file(rng, path) for path in rng.sample(PATHS, 8)),
             "git add .; git commit -m first", "git branch one; git branch two"]
    return start + [edit(rng) if rng.random() < 0.3 else command(rng) for _ in range(length)]
