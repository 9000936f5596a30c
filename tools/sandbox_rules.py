"""sandbox_rules.py FILE...: refuses uncounted memory, system calls and bare handlers in code that scripts drive.
It also refuses Linux's own calls outside the files that a port would replace.

A line that must break a rule says `// lint: uncounted`, and why.
"""
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ROOMS = ("frontend", "compiler", "vm", "runtime", "builtins", "wasi")
WAIVER = "// lint: uncounted"
EXEMPT = {
    "builtins/support/zone_files.cpp": "reads the host's time-zone files, which all sandboxes share",
    "runtime/base/fiber_asyncify.cpp": "takes the stacks, which each task counts by a MemoryHold",
    "runtime/base/heap.cpp": "loads mimalloc, under the counted allocator",
    "runtime/base/heap.h": "is what the counted allocator takes its memory from",
    "runtime/base/memory.h": "defines the counted containers",
    "runtime/base/platform_linux.cpp": "is where the others' calls of Linux are made",
    "runtime/base/stack_pool.cpp": "maps the stacks, which each task counts by a MemoryHold",
    "wasi/address_space.cpp": "maps a guest's memory and stacks, which their users count by a MemoryHold",
    "wasi/loading.cpp": "loads the packs, which all sandboxes share",
}

CONTAINERS = (
    "string|wstring|u32string|to_string|vector|deque|list|forward_list|(?:unordered_)?(?:multi)?(?:map|set)|"
    "queue|stack|priority_queue|function|any|regex|[io]?stringstream|(?:ranges::)?(?:stable_sort|stable_partition|"
    "inplace_merge)"
)
SYSTEM_CALLS = (
    "vfork|exec[lv]p?e?|popen|posix_spawnp?|syscall|fopen|fdopen|openat|opendir|socket|mmap|dlopen|setenv|"
    "setlocale|clock_gettime|gettimeofday|localtime(?:_r)?|mktime|getrandom|getpid|getpwuid|regcomp"
)
# Names that our own functions share count only when they are qualified as the library's.
COMMON_NAMES = "fork|getenv|open|close|read|write|stat|system|time|exit|rand|printf|fprintf|puts|unlink|kill|pipe|sleep"
RULES = [
    # A container whose line names our Allocator is counted.
    (rf"\bstd::(?:{CONTAINERS})\b(?!.*\bAllocator<)", "is not counted: see runtime/base/memory.h"),
    (r"(?<![\w.>])(?:malloc|calloc|realloc|strn?dup|aligned_alloc|alloca)(?=\()", "is not counted: use allocate()"),
    (rf"(?:(?<![\w.>:])(?:std)?::|(?<![\w.>:])(?<!\w ))(?:{SYSTEM_CALLS})(?=\()", "reaches the operating system"),
    (rf"(?<![\w>])(?:std)?::(?:{COMMON_NAMES})(?=\()", "reaches the operating system"),
    (r"\bstd::(?:filesystem|[io]?fstream|cin|cout|cerr|j?thread|random_device|chrono::\w+_clock::now)\b",
     "reaches the operating system"),
    (r"(?<=#include <)(?:unistd|fcntl|dirent|dlfcn|spawn|pwd|netdb|sys/(?!types)\w+)\.h",
     "declares operating-system calls"),
]
HANDLER_RULE = (r"\bcatch(?= \()", "may take in code that pauses: see runtime/base/caught.h")
# Nothing that follows a handler in these files can pause.
MAY_CATCH = (
    "runtime/base/caught.h", "runtime/base/recursion.cpp", "runtime/task/scheduler.cpp", "runtime/task/signals.h"
)
LINUX_RULE = (
    r"\b(?:memrchr|mremap|madvise|malloc_usable_size|sched_[gs]etaffinity|getrandom|prctl|eventfd|epoll_\w+|syscall|"
    r"dlopen|dlinfo|dladdr1|\w+_np)(?=\()|\bO_PATH\b|(?<=#include <)(?:linux|gnu|sys/platform)/",
    "belongs to Linux: see runtime/base/platform.h",
)
MAY_USE_LINUX = (
    "runtime/base/platform", "runtime/base/processor.h", "host/cli/lazy_libm.cpp", "host/isolate/", "host/verify/",
    "wasi/loading.cpp", "wasi/address_space.cpp",
)
NOT_CODE = re.compile(r'''R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|//[^\n]*|/\*.*?\*/''', re.DOTALL)


def violations(text: str, rules: list[tuple[str, str]]) -> list[tuple[int, str]]:
    lines = text.split("\n")
    code = NOT_CODE.sub(lambda match: "\n" * match[0].count("\n"), text)
    found = []
    for pattern, reason in rules:
        for match in re.finditer(pattern, code):
            index = code.count("\n", 0, match.start())
            if WAIVER not in lines[index]:
                found.append((index + 1, f"{match[0]} {reason}"))
    return sorted(found)


def main() -> int:
    status = 0
    for name in sys.argv[1:]:
        path = Path(name).resolve().relative_to(ROOT)
        rules = []
        if path.parts[0] in ROOMS and str(path) not in EXEMPT:
            rules += RULES if str(path) in MAY_CATCH else [*RULES, HANDLER_RULE]
        if path.parts[0] in (*ROOMS, "host") and not str(path).startswith(MAY_USE_LINUX):
            rules.append(LINUX_RULE)
        for line, message in violations((ROOT / path).read_text(), rules):
            print(f"{path}:{line}: error: {message}")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
