"""Rewrites wasm2c's C so that it counts its work, checks its memory cheaply and asks fuelsh for everything else.

A count is made at each call, at the head of each loop, and after every STRAIGHT_RUN operations of the longest path
between those. So counts follow from the module alone, and each stands for a bounded amount of work.
"""
import re
from dataclasses import dataclass, field
from typing import Iterator

STRAIGHT_RUN = 32
PAGE = 65536
NEAR_OFFSET = PAGE - 8  # see FUELSH_MEMORY_SLACK
SHARD_SIZE = 1 << 20

DEFINITION = re.compile(r"^(\w+ w2c_m_\w+\(w2c_m\* instance[^\n]*\)) \{\n(.*?)^\}$", re.M | re.S)
SEGMENT_REGISTER = re.compile(r"^#if WASM_RT_USE_SEGUE_FOR_THIS_MODULE\n *wasm_rt_segue[^\n]*\n#endif\n", re.M)
MOVE = re.compile(r"(var_\w+) = (?:var_\w+|(\d+)u(?:ll)?);")
ACCESS = re.compile(
    r"(?:(var_\w+) = )?([if])(32|64)_(load|store)(8|16|32)?(_s|_u)?(?:_default32)?"
    r"\(&instance->\w+, \(u64\)\((var_\w+)\)(?: \+ (\d+)u?l*)?(?:, (var_\w+))?\);")
INDIRECT = re.compile(
    r"(var_\w+ = )?CALL_INDIRECT\(instance->\w+, (\w+) \(\*\)\(void\*([^)]*)\), (\w+), (var_\w+), [^,)]+(.*)")
TARGET = re.compile(r"goto (\w+);")
CALLED = re.compile(r"\bw2c_\w+(?=\()")


class Unsupported(Exception):
    """The module uses a feature that packs do not have."""


@dataclass
class Import:
    name: str
    result: str
    function: str
    parameters: list[str]


@dataclass
class Module:
    """What wasm2c's output says of a module, besides its functions."""
    source: str
    header: str
    pages: int = 0
    most_pages: int = 0
    table_size: int = 0
    types: dict[str, int] = field(default_factory=dict)
    imports: list[Import] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)  # what each `instance->NAME` becomes

    def __post_init__(self) -> None:
        self.source = re.sub(r", \n +", ", ", self.source)  # long lists are wrapped
        memories = re.findall(r"wasm_rt_allocate_memory\(&instance->(\w+), (\d+), (\d+),", self.source)
        tables = re.findall(r"wasm_rt_allocate_funcref_table\(&instance->\w+, (\d+),", self.source)
        if len(memories) != 1 or len(tables) > 1:
            raise Unsupported("a module must define one memory, and at most one table")
        self.pages, self.most_pages = int(memories[0][1]), int(memories[0][2])
        self.table_size = int(tables[0]) if tables else 0
        digests: dict[str, int] = {}
        for name, digest in re.findall(r'^FUNC_TYPE_T\((\w+)\) = "(.*)";', self.source, re.M):
            self.types[name] = digests.setdefault(digest, len(digests) + 1)
        for module, name, declaration in re.findall(r"^/\* import: '(.*)' '(.*)' \*/\n(.*)", self.header, re.M):
            match = re.fullmatch(r"(u32|u64|void) (\w+)\(struct (\w+)\*((?:, u32|, u64){0,10})\);", declaration)
            if not match:
                raise Unsupported(f"the import {module}.{name} is not a function of integers")
            self.imports.append(Import(f"{module}.{name}", match[1], match[2], match[4].split(", ")[1:]))
            self.fields[f"{match[3]}_instance"] = "instance"
        self.fields[f"{memories[0][0]}.pages"] = f"(size / {PAGE})"
        self.globals = re.findall(r"^  ([uf](?:32|64)) (w2c_\w+);", self.header, re.M)
        for index, (kind, name) in enumerate(self.globals):
            self.fields[name] = f"GLOBAL({kind}, {index})"
        self.fields["w2c_0x5F_stack_pointer"] = "instance->stack_pointer"

    def body_of(self, function: str) -> str:
        match = re.search(rf"^static void {function}\(.*?\{{\n(.*?)^\}}", self.source, re.M | re.S)
        return match[1] if match else ""

    def rename_fields(self, line: str) -> str:
        def renamed(match: re.Match[str]) -> str:
            if match[1] not in self.fields:
                raise Unsupported(f"this operation cannot be metered: {line}")
            return self.fields[match[1]]
        return re.sub(r"instance->(w2c_[\w.]+)", renamed, line)

    def memory(self) -> bytes:
        """The start of memory, as far as the last data segment."""
        contents = bytearray()
        for address, name in re.findall(r"LOAD_DATA\(instance->\w+, (\d+)u?l*, (\w+),", self.body_of("init_memories")):
            start = self.source.index("{", self.source.index(f" {name}[] = "))
            digits = self.source[start + 1:self.source.index("}", start)]
            data = bytes.fromhex(digits.replace("0x", "").replace(",", ""))
            contents.extend(bytes(max(0, int(address) + len(data) - len(contents))))
            contents[int(address):int(address) + len(data)] = data
        return bytes(contents)

    def table(self) -> Iterator[str]:
        wrapped = dict(re.findall(r"^static \w+ (wrap_\w+)\(.*\n  return (\w+)\(", self.source, re.M))
        for name, offset in re.findall(r"funcref_table_init\(&instance->\w+, (\w+), \d+, (\d+)",
                                       self.body_of("init_tables")):
            start = self.source.index(f" {name}[] = ")
            rows = self.source[start:self.source.index("\n};", start)].split("\n")[1:]
            for index, row in enumerate(rows, int(offset)):
                if match := re.search(r"RefFunc, (\w+), \(wasm_rt_function_ptr_t\)(\w+)", row):
                    function = wrapped.get(match[2], match[2])
                    yield f"[{index}] = {{{self.types[match[1]]}, (void (*)(void)){function}}},"

    def export(self, name: str) -> str | None:
        """The function behind an export."""
        match = re.search(rf"^/\* export: '{name}' \*/\n.*\n(?:.*\n)*?  (w2c_m_\w+)\(instance", self.source, re.M)
        return match[1] if match else None

    def arithmetic(self) -> str:
        """wasm2c's own definitions of the operators."""
        start = self.source.rindex("#if defined(_MSC_VER)", 0, self.source.index("I64_CLZ("))
        return self.source[start:self.source.index("static inline void memory_fill")]


def access(match: re.Match[str], module: Module, constants: dict[str, int]) -> str:
    result, kind, width, operation, narrow, sign, address, offset_text, value = match.groups()
    stored = ("f" if kind == "f" else "s" if sign == "_s" else "u") + (narrow or width)
    offset = int(offset_text or 0)
    if address in constants and constants[address] + offset < module.pages * PAGE:
        check, place = "", f"AT({stored}, {constants[address] + offset})"
    else:
        check = f"CHECK({address}); " if offset < NEAR_OFFSET else f"CHECK_FAR({address}, {offset}ull); "
        place = f"AT({stored}, {address} + {offset}ull)" if offset else f"AT({stored}, {address})"
    return f"{check}{result} = {place};" if operation == "load" else f"{check}{place} = {value};"


def statement(line: str, module: Module, constants: dict[str, int]) -> str:
    if "instance" not in line:
        return line
    if match := ACCESS.fullmatch(line):
        return access(match, module, constants)
    if match := INDIRECT.fullmatch(line):
        assignment, result, parameters, type_name, index, rest = match.groups("")
        return (f"CHECK_CALL({index}, {module.table_size}, {module.types[type_name]}); "
                f"{assignment}(({result} (*)(w2c_m*{parameters}))table[{index}].function)(instance{rest} RELOAD;")
    if match := re.fullmatch(r"instance->w2c_0x5F_stack_pointer = (\w+);", line):
        return f"SET_STACK_POINTER({match[1]});"
    if match := re.fullmatch(r"memory_(fill|copy)\((?:&instance->\w+, )+(.*)", line):
        return f"{match[1].upper()}({match[2]}"
    if match := re.fullmatch(r"(\w+) = wasm_rt_grow_memory\(&instance->\w+, (\w+)\);", line):
        return f"{match[1]} = grow_memory(instance, {match[2]}); RELOAD;"
    line = module.rename_fields(line) if "->" in line else line
    return line + " RELOAD;" if "(instance" in line else line


def rewrite(body: str, module: Module) -> str:
    lines = []
    constants: dict[str, int] = {}
    unpaid = 0  # operations on the longest path since the last count
    unpaid_at: dict[str, int] = {}
    unpaid_at_braces: list[int] = []
    for line in map(str.strip, SEGMENT_REGISTER.sub("", body).split("\n")):
        if match := MOVE.fullmatch(line):
            constants.pop(match[1], None)
            if match[2]:
                constants[match[1]] = int(match[2])
        elif line.startswith("var_L") and line.endswith(":"):
            line += " COUNT;"
            unpaid = 0
            constants.clear()
        elif line.endswith(":;"):
            unpaid = max(unpaid, unpaid_at.get(line[:-2], 0))
            constants.clear()
        elif line.startswith("}"):
            unpaid = max(unpaid, unpaid_at_braces.pop())
            constants.clear()
        elif line.startswith(("goto", "case ", "default:")):
            target = TARGET.findall(line)[0]
            unpaid_at[target] = max(unpaid, unpaid_at.get(target, 0))
            if line.startswith("goto"):
                unpaid = 0
        elif line.startswith(("var_", "if (", "switch")) or "instance" in line:
            assigned = line.partition(" ")[0]
            targets = TARGET.findall(line) if line.startswith("if (") else []
            line = statement(line, module, constants)
            constants.pop(assigned, None)
            unpaid += 1
            if unpaid > STRAIGHT_RUN:
                line, unpaid = "OWE; " + line, 0
            for target in targets:
                unpaid_at[target] = max(unpaid, unpaid_at.get(target, 0))
        if line.endswith("{"):
            unpaid_at_braces.append(unpaid)
        lines.append(line)
    return "\n".join(lines)


def request_stub(number: int, imported: Import) -> str:
    parameters = "".join(f", {kind} a{index}" for index, kind in enumerate(imported.parameters))
    stores = "".join(f"instance->arguments[{index}] = a{index}; " for index in range(len(imported.parameters)))
    call = f"{'' if imported.result == 'void' else 'return '}request(instance, FUELSH_FIRST_IMPORT + {number});"
    return f"{imported.result} {imported.function}(w2c_m* instance{parameters}) {{ {stores}{call} }}"


def glue(module: Module) -> str:
    start = module.export("_start")
    if not start:
        raise Unsupported("the module has no _start, so it is not a command")
    # Only our own C library has the other two, and only it can ask for a thread or a handler.
    entries = {"START": start, "START_THREAD": module.export("_start_thread"),
               "RUN_HANDLER": module.export("_run_handler")}
    names = "".join(f'"{imported.name}/{len(imported.parameters)}", ' for imported in module.imports)
    return "\n".join([
        *(f"#define {macro}(...) {f'{name}(__VA_ARGS__)' if name else 'UNREACHABLE'}"
          for macro, name in entries.items()),
        '#include "packs/native/requests.h"',
        *(request_stub(number, imported) for number, imported in enumerate(module.imports)),
        f"const struct TableEntry table[{module.table_size + 1}] = {{", *module.table(), "};",
        "static void initialise(w2c_m* instance) {", module.rename_fields(module.body_of("init_globals")), "}",
        f"static const char* const imports[] = {{{names}0}};",
        f"const struct FuelshCode code = {{sizeof(w2c_m) + {8 * len(module.globals)}, {module.most_pages}ull, "
        "imports, initialise, enter};\n"])


def translate(module: Module) -> Iterator[str]:
    """Files of C that can be compiled side by side."""
    functions = [(match[1], match[2]) for match in DEFINITION.finditer(module.source) if "FUNC_PROLOGUE" in match[2]]
    declarations = {CALLED.findall(heading)[0]: heading + ";" for heading, _ in functions}
    for imported in module.imports:
        parameters = ", ".join(["w2c_m*", *imported.parameters])
        declarations[imported.function] = f"{imported.result} {imported.function}({parameters});"
    prelude = '#include "packs/native/guest.h"\n' + module.arithmetic()

    shard: list[str] = []
    size = 0
    for index, (heading, body) in enumerate(functions):
        shard.append(f"{heading} {{\n{rewrite(body, module)}{'return; ' * heading.startswith('void')}FUNC_END;\n}}\n")
        size += len(shard[-1])
        if size > SHARD_SIZE or index == len(functions) - 1:
            text = "".join(shard)
            yield "\n".join([prelude, *(declarations[name] for name in sorted(set(CALLED.findall(text)))), text])
            shard, size = [], 0
    yield "\n".join([prelude, *declarations.values(), glue(module)])
