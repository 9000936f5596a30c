"""Makes a pack of a WebAssembly command. docs/packs.md explains; packs/make is the way to run this."""
import argparse
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import contents
import translate

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
COMPILER = [
    "clang-19", "-O2", "-fPIC", f"-I{ROOT}", "-fno-math-errno", "-ffp-contract=off", "-fno-strict-aliasing",
    # The module has been through an optimiser already.
    "-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops", "-fno-inline-functions",
    # A fork copies the stack, so the stack must not point into itself. Nothing unwinds it.
    "-fomit-frame-pointer", "-fno-stack-protector", "-fno-asynchronous-unwind-tables",
    "-Wno-everything", "-Werror=implicit-function-declaration", "-Werror=frame-larger-than",
    "-Wframe-larger-than=8064",  # FUELSH_LARGEST_FRAME, less what a call pushes
]


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[:24]


def compile_once(text: str, cache: Path) -> Path:
    headers = [path.read_bytes() for path in (HERE / "guest.h", ROOT / "wasi/pack_abi.h")]
    if "requests.h" in text:
        headers.append((HERE / "requests.h").read_bytes())
    result = cache / f"{digest(text.encode(), ' '.join(COMPILER).replace(str(ROOT), '').encode(), *headers)}.o"
    if not result.exists():
        partial = result.with_suffix(f".{os.getpid()}")
        subprocess.run([*COMPILER, "-c", "-x", "c", "-", "-o", partial], input=text.encode(), check=True)
        partial.rename(result)
    return result


def compile_module(wasm: Path, cache: Path, work: Path) -> Path:
    """A folder with the module's objects and its first memory."""
    tools = [path.read_bytes() for path in (HERE / "translate.py", HERE / "guest.h", HERE / "requests.h",
                                            Path(__file__), ROOT / "wasi/pack_abi.h")]
    folder = cache / digest(wasm.read_bytes(), *tools)
    if folder.exists():
        return folder
    subprocess.run(["wasm2c", "--enable-memory64", "--disable-simd", "--disable-multi-value", "--module-name=m", wasm,
                    "-o", work / "module.c"], check=True)
    module = translate.Module((work / "module.c").read_text(), (work / "module.h").read_text())
    with ThreadPoolExecutor(int(os.environ.get("JOBS") or os.cpu_count() or 1)) as pool:
        objects = list(pool.map(lambda text: compile_once(text, cache), translate.translate(module)))
    partial = Path(tempfile.mkdtemp(dir=cache))
    for index, path in enumerate(objects):
        os.link(path, partial / f"{index:04}.o")
    (partial / "memory").write_bytes(module.memory())
    (partial / "pages").write_text(str(module.pages))
    return partial.rename(folder)


def command_name(text: str) -> str:
    if text in ("", ".", "..") or "/" in text or not text.isprintable():
        raise argparse.ArgumentTypeError(f"{text!r} cannot be a command's name")
    return text


def folder_option(text: str) -> tuple[str, Path]:
    folder, _, root = text.rpartition(":")
    if not Path(folder).is_dir() or not folder or root == "/" or root != os.path.abspath(root):
        raise argparse.ArgumentTypeError(f"{text!r} is not an existing folder, a colon and an absolute path")
    return root, Path(folder)


def main() -> int:
    parser = argparse.ArgumentParser(prog="packs/make", description="Makes a pack of a WebAssembly command.")
    parser.add_argument("module", type=Path, help="a .wasm file")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the pack to write, such as wc2.so")
    parser.add_argument("--command", type=command_name, action="append", help="a name to run it by (the module's own)")
    parser.add_argument("--files", type=folder_option, action="append", default=[], metavar="FOLDER:PATH",
                        help="read-only files, which the command sees at PATH")
    parser.add_argument("--image", type=Path, help="the memory of the started program, to start from")
    parser.add_argument("--cache", type=Path, help="a folder that keeps compiled code from one use to the next")
    options = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as temporary:
            work = Path(temporary)
            cache = options.cache or work
            cache.mkdir(parents=True, exist_ok=True)
            code = compile_module(options.module, cache, work)
            (work / "pack.c").write_text(contents.describe(
                options.command or [options.module.stem], dict(options.files), (code / "memory").read_bytes(),
                int((code / "pages").read_text()), options.image.read_bytes() if options.image else b"", work))
            subprocess.run([*COMPILER, "-shared", "-fuse-ld=lld", "-Wl,-z,defs,-z,max-page-size=65536", work / "pack.c",
                            *sorted(code.glob("*.o")), "-lm", "-o", work / "pack.so"], check=True)
            # A process that has the old pack loaded keeps it whole.
            options.output.unlink(missing_ok=True)
            shutil.copyfile(work / "pack.so", options.output)
    except (OSError, subprocess.CalledProcessError, translate.Unsupported) as error:
        reason = f"{error.cmd[0]} failed" if isinstance(error, subprocess.CalledProcessError) else error
        print(f"packs/make: {options.module}: {reason}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
