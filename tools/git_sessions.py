"""Seeded random work on a repository: edits and git commands, as lines of shell, for git_differential.py."""
import re
import shlex
from random import Random

PATHS = ["a.c", "b.py", "notes", "src/m.c", "src/n.c", "src/lib/x.h", "lib/m.c", "doc/a b", "doc/é", "out.log",
         "src.txt"]
# Few and alike, so that a change can be placed in several ways.
LINES = ["", "", "}", "{", "  }", "  return 0;", "int main()", "def f():", "    pass", "\tx = 1;", "  if (x) {",
         "# note", "y ", "else"]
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
    (4, "git status [|-s|-sb|--porcelain|--porcelain=v2 -b|-uall|-uno|-v|--ignored|-s --ignored -uall|-- <spec>]"),
    (1, "git -C src [status|status -s|diff --relative|ls-files|grep -n x|clean -nd|ls-tree HEAD|add .]"),
    (8, f"git diff {DIFF} [|||--cached|HEAD|<rev>|<rev> <rev>|<rev>...<rev>|--cached <rev>] [||-- <spec>]"),
    (4, f"git log {FORMAT} [|--all|--all|<rev>..<rev>|<rev>...<rev>|-3|--first-parent|--no-merges] [|--graph|--graph|"
        "--reverse|--topo-order] [||--stat|-p|-- <spec>]"),
    (1, "git log --oneline [--follow -- <path>|-Sreturn|-Gpass|--grep=1|--full-history -- <path>|-m --name-status|"
        "--parents -- <spec>]"),
    (2, f"git show {FORMAT} [||--stat|--name-status|-s] [|<rev>|<rev>:<path>|<tag>]"),
    (7, "git [checkout|checkout|switch|checkout -f|checkout -m] [<branch>|<branch>|<branch>|-|--detach <rev>]"),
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
UPHEAVALS = ["mv <path> <path>", "mv <path> <path>", "rm <path>", "chmod +x <path>", "cp <path> <path>",
             "mv [src/lib src/inner|doc papers]", "rm -r notes; mkdir notes; echo in > notes/in"]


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


def filled(rng: Random, pattern: str) -> str:
    pattern = re.sub(r"\[(.*?)\]", lambda match: str(rng.choice(match[1].split("|"))), pattern)
    pattern = pattern.replace("<message>", f"'work {rng.randrange(100)}'" + rng.choice(["", "", " -m 'a body'"]))
    return re.sub(r"<(\w+)>", lambda match: shlex.quote(rng.choice(WORDS[match[1]])), pattern)


def any_work(rng: Random) -> list[str]:
    if rng.random() < 0.3:
        return [edit(rng)]
    return [filled(rng, rng.choices([each for _, each in COMMANDS], [weight for weight, _ in COMMANDS])[0])]


def rival_work(rng: Random) -> list[str]:
    """Two branches edit, move and remove the same few files, and are merged."""
    steps = ["git checkout -qfB one"]
    for branch in "two", "main":
        changes = [edit(rng) for _ in range(rng.randint(1, 6))]
        changes += [filled(rng, rng.choice(UPHEAVALS)) for _ in range(rng.randrange(3))]
        steps += [f"git checkout -qB {branch} one", "; ".join([":", *changes]), "git add -A; git commit -qm side"]
    return steps + [filled(rng, "git [merge|merge|cherry-pick|-c merge.conflictStyle=diff3 merge] two"),
                    "git diff; git add -A; git commit -qm merged; git show", new_file(rng, rng.choice(PATHS))]


def tangled_work(rng: Random) -> list[str]:
    """Many branches that merge each other, for graphs and for finding bases."""
    ours, theirs = (f"b{rng.randrange(7)}" for _ in range(2))
    step = (f"git checkout -q {ours} || git checkout -qb {ours}; git merge {theirs} || git commit -qam settled;"
            f" {edit(rng) if rng.random() < 0.6 else ':'}; git commit -qam work")
    look = filled(rng, "git log --graph [--oneline|--oneline|--format=%h%n%s|] [|--all|--all|b0..b1|b2...b3] "
                       "[||--date-order|--no-merges|-- <spec>|--full-history -- <path>]; git blame -s <path>")
    return [step, look] if rng.random() < 0.2 else [step]


def long_diff(rng: Random) -> list[str]:
    """Large enough for git to cut its search short."""
    kinds, size = rng.choice([5, 50, 2000]), rng.choice([100, 1000, 3000])
    before = [rng.choice(LINES) if rng.random() < 0.3 else f"line {rng.randrange(kinds)}" for _ in range(size)]
    after = before.copy()
    for _ in range(rng.choice([3, 30, 300])):
        to, source = rng.randrange(size), rng.randrange(size)
        after[to:to + rng.randrange(9)] = before[source:source + rng.randrange(9)]
    write = [f"cat > ../{name} <<'END'\n" + "\n".join(lines) + "\nEND\n:" for name, lines in zip("xy", [before, after])]
    return [*write, filled(rng, "git diff [|||--minimal|--patience|--histogram|-U0|-w] ../x ../y"), *[":"] * 9]


def session(rng: Random, kind: int, length: int) -> list[str]:
    work = [any_work, rival_work, any_work, tangled_work, any_work, long_diff][kind % 6]
    steps = ["git init -q -b main", *(new_file(rng, path) for path in rng.sample(PATHS, 8)),
             "git add .; git commit -m first", "git branch one; git branch two"]
    while len(steps) < length:
        steps += work(rng)
    return steps
