"""Random command lines and inputs for differential.py. None can loop for ever or name a file."""
from collections.abc import Callable
from random import Random

WORDS = ["a", "ab", "abc", "Abc", "b", "ba", "cab", "é", "naïve", "x_y", "0", "1", "2", "10", "007", "-3", "2.5", "1e2",
         "4K", "1M", "Jan", "feb", "v1.10", "v1.9", "", "a.b", "*"]


def some(rng: Random, choices: list[str], most: int) -> list[str]:
    return rng.sample(choices, rng.randint(0, most))


def text(rng: Random) -> str:
    separator = rng.choice([" ", " ", "  ", ",", ":", "\t"])
    lines = [separator.join(rng.choices(WORDS, k=rng.randint(0, 4))) for _ in range(rng.randint(0, 9))]
    return "\n".join(lines) + rng.choice(["\n", "\n", "\n", ""])


def pattern(rng: Random, extended: bool, depth: int = 1) -> str:
    mark = "" if extended else "\\"
    atoms = ["a", "b", "c", "1", "é", ".", " ", "[a-c]", "[^a ]", "[[:digit:]]", "[[:upper:]]", r"\w", r"\."]
    repeats = ["", "", "", "*", f"{mark}+", f"{mark}?", f"{mark}{{1,2{mark}}}"]
    pieces = []
    for _ in range(rng.randint(1, 3)):
        atom = rng.choice(atoms)
        if depth > 0 and rng.random() < 0.25:
            branches = (pattern(rng, extended, depth - 1) for _ in range(rng.randint(1, 2)))
            atom = f"{mark}(" + f"{mark}|".join(branches) + f"{mark})"
        pieces.append(atom + rng.choice(repeats))
    body = "".join(pieces)
    return body if depth == 0 else rng.choice(["", "", "", "^"]) + body + rng.choice(["", "", "", "$"])


def sort(rng: Random) -> list[str]:
    orders = ["", "", "n", "g", "h", "M", "V", "f", "d"]
    words = some(rng, ["-r", "-u", "-s", "-b", rng.choice(["-t,", "-t:", "-t "])], 3)
    words += [f"-{order}" for order in some(rng, orders, 1) if order]
    for _ in range(rng.randint(0, 2)):
        start = f"{rng.randint(1, 3)}{rng.choice(['', '', '.2', 'b'])}"
        end = rng.choice(["", f",{rng.randint(1, 3)}", f",{rng.randint(1, 3)}.2"])
        words.append(f"-k{start}{end}{rng.choice(orders)}{rng.choice(['', 'r'])}")
    return words


def cut(rng: Random) -> list[str]:
    spans = ",".join(rng.choices(["1", "2", "3", "2-", "-2", "1-3", "3-5", "7-"], k=rng.randint(1, 3)))
    words = some(rng, ["--complement", "--output-delimiter=<>"], 1)
    if rng.random() < 0.3:
        return [*words, rng.choice(["-b", "-c"]), spans]
    return [*words, *some(rng, ["-s", rng.choice(["-d,", "-d:", "-d "])], 2), "-f", spans]


def tr(rng: Random) -> list[str]:
    members = ["a", "b", "a-c", "0-9", "A-Z", "[:lower:]", "[:digit:]", "[:space:]", "[:punct:]", r"\n", r"\040", "_"]
    first = "".join(rng.choices(members, k=rng.randint(1, 2)))
    second = rng.choice(["x", "xy", "A-Z", "[:upper:]", "[x*]", "[y*2]z", r"\n"])
    options = some(rng, ["-c", "-s", "-d", "-t"], 2)
    return [*options, first] if ("-d" in options) != ("-s" in options) and "-t" not in options else [
        *options, first, second]


def printf(rng: Random) -> list[str]:
    def directive() -> str:
        width = rng.choice(["", "", "3", "8"]) + rng.choice(["", "", ".0", ".2", ".10"])
        return "%" + "".join(some(rng, list("-+ 0#"), 2)) + width + rng.choice("dioxXussbcqfeg")

    values = ["0", "7", "-12", "010", "0x1f", "'A", "3.75", "-0.5", "1e3", "", "a b", "é", r"a\tb", "12x", "9" * 20]
    layout = "".join(directive() + rng.choice(["|", r"\n", r"\x41", "%%"]) for _ in range(rng.randint(1, 3)))
    return [layout, *rng.choices(values, k=rng.randint(0, 4))]


def grep(rng: Random) -> list[str]:
    extended = rng.random() < 0.5
    words = some(rng, ["-i", "-v", "-n", "-c", "-o", "-w", "-x", "-b", "-m2", "-A1", "-B1", "-H", "-l"], 3)
    for _ in range(rng.choice([1, 1, 1, 2])):
        words += ["-e", pattern(rng, extended)]
    return ["-E" if extended else "-G", *words]


def sed(rng: Random) -> list[str]:
    extended = rng.random() < 0.5
    words = some(rng, ["-n"], 1) + ["-E"] * extended
    for _ in range(rng.randint(1, 3)):
        match = f"/{pattern(rng, extended)}/"
        address = rng.choice(["", "", "", "2", "$", "$!", "2,4", "1~2", "2,+1", match, f"0,{match}", f"{match},3"])
        replacement = rng.choice(["", "X", "[&]", r"\U&", r"\u&\n", "&&"])
        flags = rng.choice(["", "g", "g", "2", "2g", "p", "I", "gM"])
        others = ["p", "d", "=", "l", "G", "h", "H", "x", "g", "N", "n", "P", "q", "z", "y/abé/éxy/", "a after",
                  "i before", "c changed"]
        substitution = f"s/{pattern(rng, extended)}/{replacement}/{flags}"
        words += ["-e", address + (substitution if rng.random() < 0.5 else rng.choice(others))]
    return words


def awk_expression(rng: Random, depth: int) -> str:
    if depth == 0:
        return rng.choice(["$1", "$2", "$NF", "$0", "NF", "NR", "x", "unset", "0", "1", "3", "2.5", '"a"', '"10"'])
    shape = rng.choice([
        "(@ + @)", "(@ - @)", "(@ * @)", "(@ / 4)", "(@ % 3)", "(@ < @)", "(@ == @)", "(@ @)", "(@ && @)", "(!@)",
        "(@ ? @ : @)", "(@ ~ ~~)", "int(@)", "length(@)", "toupper(@)", "substr(@, @, @)", "index(@, @)",
        "match(@, ~~) RLENGTH", "split(@, parts, ~~)", 'gensub(~~, "<&>", "g", @ "")',
        'sprintf("%5.2f|%-3s|%d", @, @, @)',
    ])
    first, *rest = shape.replace("~~", f"/{pattern(rng, True)}/").split("@")
    return first + "".join(f"({awk_expression(rng, rng.randrange(depth))}){piece}" for piece in rest)


def awk(rng: Random) -> list[str]:
    def statement() -> str:
        value = awk_expression(rng, 2)
        return rng.choice([f"print {value}", f"x = {value}", f"$2 = {value}", f"if ({value}) next", f"x += {value}",
                           f'x = gsub(/{pattern(rng, True)}/, "[&]")', "NF = 2", "$1 = $1"])

    body = "; ".join(statement() for _ in range(rng.randint(1, 3)))
    return [*some(rng, ["-F,", "-F[ :]+", "-vOFS=-"], 1), f"{{ {body}; print }} END {{ print x, NR }}"]


ARGUMENTS: dict[str, Callable[[Random], list[str]]] = {
    each.__name__: each for each in (sort, cut, tr, printf, grep, sed, awk)
}
