"""Seeded scripts that do one thing to large or awkward values, over and over, until the fuel runs out."""
import re
import shlex
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
# So many seeds in a row give the same command, with other values and files.
VARIANTS = 16

# `many NAME N TEXT` appends TEXT, doubled N times, to a variable.
PRELUDE = 'many() { local r=$3 i; for ((i = 0; i < $2; i++)); do r+=$r; done; printf -v "$1" %s "${!1}$r"; }'
PIECES = [
    "a", "ab", "a b ", "é", "日本", "\x01", "\udcff", "\n", "a\n", "\t", " ", "0", "9", "1,", "1.", "-", "/", "a/", "../",
    "\\", "'", '"', "%s", "%", "*", "?", "*a", "[a]", "[^a]", "[[:alpha:]]", "a|", "(a)", "a*", "a?", ".", ".*", "\\w",
    "(a|b)", "a{1,9}", "\\1", "&", "$x", "${x}", "$(:)", "{a,b}", "a=1 ", ":;", "1+", "x,", "a:", "a: 1\n", "- a\n",
    ".a", ".|", "s/a/b/;", "-e ", "~", "!", "\\n", "\\x41", "\x1b[0m",
]
BRACKETS = [
    ("(", ")"), ("( ", " )"), ("[", "]"), ("{ ", "; }"), ("$(", ")"), ("${x:-", "}"), ("$((", "))"), ("a[", "]"),
    ("@(", ")"), ("*(a|", ")"), ("!(", ")"), ("(", ")*"), ("(?:", ")+"), ("\\(", "\\)"), ('{"a":', "}"), ("{", "}"),
    ("{a,", "}"), ("if :; then ", "; fi"), ("! ", ""), ("-", ""), ("f(", ")"), ("if 1 then ", " else 1 end"),
]
NUMBERS = ["0", "1", "3", "100", "5000", "100000", "30000000", "2147483647", "9223372036854775807", "-1", "1e300"]
SHORT = ["a", "b", ".", "a*", "'.*'", "'*'", "x", "''", ",", "1-", "%s", "é"]
VALUES = ['"$a"', '"$b"', '"$a"', '"$a$b"', "$a", '"${v[@]}"']
FILES = ["f", "g", "f g", "f f", "d", "d/*", "- <f", "<f"]
DATA = [
    'printf %s "$a" >NAME', 'printf "%s\\n" "$b" >NAME', "seq 20000 >NAME", "yes '' | head -50000 >NAME",
    'yes "${a:0:60}" | head -3000 >NAME', "head -c 200000 /dev/urandom >NAME", "seq -s ' ' 20000 >NAME",
    "seq 5000 | shuf >NAME", "seq -f '{\"a\":%g}' 5000 >NAME", "head -c 1M /dev/zero | gzip >NAME",
]
TREES = ["mkdir d; touch d/{1..1000}", 'mkdir -p "d/$(printf "a/%.0s" {1..300})"', "mkdir d; cp f g d"]
REPOSITORY = "git init; git config user.name a; git config user.email a@b; git add f; git commit -m a; echo >>f"
SETTINGS = [
    "shopt -s extglob", "shopt -s nocasematch", "shopt -s globstar nullglob", "set -x", "set -a", "export LC_ALL=C",
    "IFS=$b", "export a", "trap : DEBUG", "trap : ERR", "PS4=$b; set -x", "PATH=$b:$PATH", "exec 2>&-", "exec >&-",
    "shopt -s expand_aliases; alias x=:", 'set -- "${v[@]}"', "BASH_ARGV0=$b", "export TZ=$b", "shopt -s lastpipe",
]
# Between spaced bars. V is a value, F a file and N a number.
SHAPES = """
: ${a/V/V} | : ${a//$b/V} | : "${a#$b}" | : "${a##$b}" | : "${a%$b}" | : "${a%%$b}" | : "${a^^}" | : "${a,,$b}"
: "${a:N:N}" | : ${#a} | : "${a@Q}" | : "${a@E}" | : "${a@P}" | : "${a@A}" | : "${v[*]@Q}" | : "${v[@]//$b}" | : "${!a}"
: "${v[@]:N:N}" | : "${!v[@]}" | : $a | : d/$a | : ${x:?$a} | x=$a$b | x=($a) | v[$a]=1 | declare -A m; m[$a]=1
: $(($a)) | [[ $a == $b ]] | [[ $a == *$b* ]] | [[ $a =~ $b ]] | [[ $a < $b ]] | [[ $a -eq $b ]] | [[ -v $a ]]
[[ -e $a ]] | case $a in $b) ;; esac | eval V | eval "$a (" | eval ": $a" | eval "f() { $a; }; declare -f f"
eval "[[ $a ]]" | V | V V | . ./f | bash f | bash -c V | bash -n f | (: V) | x=$(<f) | x=$(cat F) | : <V | : >V | : >&V
cat <<<V | read x <f | read -a x <<<V | read -N N x <f | mapfile x <f | printf V V | printf %q V | printf %b V
printf %d V | printf %f V | printf %.Nf N | printf %Ns V | printf "%($a)T" N | echo -e V | declare V | declare -p
declare -i x=V | declare -u x=V | unset V | export V | local V | let V | test V = V | test $a | getopts V x V | cd V
type V | alias V | trap V V | kill V | wait V | shift V | set V | set | shopt V | umask V | hash V | compgen -W V V
compgen -G V | ulimit V | exit_() { :; }; exit_ V | awk V F | awk "BEGIN { $a }" | awk "BEGIN { x = $a }"
awk -F V '{ print NF }' F | awk -v x=V '$0 ~ x' F | awk -v x=V '{ gsub(x, x) }' F | awk -v x=V '{ printf x, $0 }' F
awk -v RS=V 1 F | awk '{ $N = 1 } 1' F | awk -v x=V '{ n += index($0, x) + split($0, p, x) + match($0, x) }' F
awk '{ a[$0] } END { asorti(a) }' F | sed V F | sed "s/$a/$b/g" F | sed -E "s/$b/&&/g" F | sed "y/$a/$a/" F
sed -n 'H;g;l' F | sed -f f g | awk -f f g | jq V F | jq -n V | jq . F | jq -s 'sort, unique, tojson' F
jq -R --arg x V 'test($x), split($x), index($x)' F | yq . F | jq -R --arg x V 'gsub($x; $x)' F
jq -Rs '@uri, @sh, explode, ascii_downcase, fromjson' F | tomlq . F | bc <<<V | bc -l f | grep V F | grep -E V F
grep -oP V F | grep -iF V F | grep -wf f g | grep -Eof f g | rg V F | expr V : V | expr $a | find d -name V
find d -regex V | find d -printf V | find d $a | date -d V | date +V | seq -f V N | tr V V <f | dd if=f bs=N | xargs <f
sleep N & wait | : <(:) | timeout N yes | yes|head -1 | :|:|: | cat f|sort|uniq -c | kill $BASHPID
grep -r --exclude-from=f a d | ls -Ib{,,,}{,,,}{,,,}{,,,}{,,,} d | tree -I V d | du -X f d | diff -rX f d d
tar cf - -X f d | zip -qr - d -x $a | rg --ignore-file f a d | GLOBIGNORE=$b; : d/* | ed f <g | patch f g
cp f .gitignore; git status -uall | cp f .gitattributes; git diff | git ls-files -- $a | git log --format=V
git log --grep V | git log -S V | git log -G V -p | git rev-parse V | git show V | git grep V | git blame f
cp g f; git diff --word-diff | cp g f; git diff --stat --patience | git config V V | git commit --allow-empty -m V
git config -f f -l | git apply f | git branch V | git for-each-ref --format=V | git add -A; git stash; git stash pop
"""
WORD = re.compile(r"""'[^'\n]*'|"[^"\n$`\\]*"|(?<=\s)[\w./]+(?=\s)""")
NUMBER = re.compile(r"(?<![\w$&>{-])\d+(?![\w<>])")


class Script(NamedTuple):
    text: str
    subject: str  # findings with the same one are shown once


def quoted(text: str) -> str:
    if text.isprintable():
        return shlex.quote(text)
    return "$'" + "".join(f"\\x{byte:02x}" for byte in text.encode(errors="surrogateescape")) + "'"


class Generator:
    def __init__(self, commands: list[dict[str, Any]]) -> None:
        self.commands = [each for each in commands if each["options"]]
        self.shapes = [shape for line in SHAPES.strip().split("\n") for shape in line.split(" | ")]
        self.cases = [
            script for path in sorted((ROOT / "spec_cases").rglob("*.cases"))
            for script in re.findall(r"(?ms)^### (?!expect$|end$)\w+\n(.*?)^### ", path.read_text(errors="ignore"))
        ]

    def script(self, seed: int) -> Script:
        rng = Random(seed // VARIANTS)
        body, subject = rng.choice([self.shape, self.command, self.command, self.command, self.changed_case])(rng)
        rng = Random(f"values {seed}")
        steps = [self.value(name, rng) for name in "ab"]
        setting = rng.choice(SETTINGS) if rng.random() < 0.3 else ":"
        if "v[" in body + setting:
            steps.append(rng.choice(["v=({1..20000})", 'v=("$a"{,}{,}{,}{,})', 'v=("${b:0:40}"{1..2000})']))
        in_tree = re.search(r"\b(d|git)\b", body)
        steps += [rng.choice(DATA).replace("NAME", name) for name in "fg" if in_tree or re.search(rf"\b{name}\b", body)]
        if in_tree:
            steps.append(rng.choice(TREES))
        if re.search(r"\bgit\b", body):
            steps.append(REPOSITORY)
        loop = f"while :; do ( {body}\n); done"  # a subshell, since an error may end the shell
        return Script("\n".join([PRELUDE, "exec >/dev/null 2>&1", *steps, setting, loop]), subject)

    def value(self, name: str, rng: Random) -> str:
        size = rng.choice([0, 3, 6, 8, 10, 12, 14, 17])
        if rng.random() < 0.25:
            opening, closing = rng.choice(BRACKETS)
            size = min(size, 13)
            return (f"many {name} {size} {quoted(opening)}; {name}+={rng.choice('a1')}; "
                    f"many {name} {size} {quoted(rng.choice([closing, closing, '']))}")
        piece = "".join(rng.choices(PIECES, k=rng.choice([1, 1, 2])))
        return f"many {name} {size} {quoted(piece)}; {name}+={quoted(rng.choice(['', '', 'b', *PIECES[:5]]))}"

    def word(self, rng: Random) -> str:
        return rng.choice(rng.choice([VALUES, VALUES, NUMBERS, SHORT]))

    def shape(self, rng: Random) -> tuple[str, str]:
        shape = rng.choice(self.shapes)
        fillers = {"V": VALUES[:4] * 3 + VALUES + SHORT[:3], "F": FILES[:4], "N": NUMBERS}
        return re.sub(r"(?<![A-Z-])[VFN](?![A-Z])", lambda mark: rng.choice(fillers[mark[0]]), shape), shape

    def command(self, rng: Random) -> tuple[str, str]:
        command = rng.choices(self.commands, [5 + len(each["options"]) for each in self.commands])[0]
        options = [each for each in command["options"] if each["support"] == "full" and each["flags"]]
        words = [command["name"]]
        for option in rng.choices(options, k=rng.choice([0, 1, 1, 2, 3])) if options else []:
            flag = option["flags"][-1].replace("NUMBER", "9")
            given = rng.choice(FILES[:2]) if "FILE" in option["value"] else self.word(rng)
            if option["value"] and "NUMBER" not in option["flags"][-1]:
                flag += ("=" if flag.startswith("--") else "") + given
            words.append(flag + "{,}" * 11 if rng.random() < 0.1 else flag)  # 2,048 times
        operands = [self.word(rng) for _ in range(rng.choice([0, 0, 1]))]
        return " ".join([*words, *operands, rng.choice(FILES)]), command["name"]

    def changed_case(self, rng: Random) -> tuple[str, str]:
        script = rng.choice(self.cases)
        pattern, fillers = rng.choice([(WORD, VALUES), (NUMBER, NUMBERS[4:])])
        places = list(pattern.finditer(script))
        changed = script
        if places:
            place = rng.choice(places)
            changed = script[:place.start()] + rng.choice(fillers) + script[place.end():]
        return changed, script
