"""Lays out a pack's memory images and files, as C and assembly that wasi/pack_abi.h describes."""
import json
import struct
from pathlib import Path

from translate import PAGE


def included(symbol: str, data: bytes, alignment: int, work: Path) -> str:
    path = work / f"{symbol}.bin"
    path.write_bytes(data)
    assembly = f'.section .rodata\n.balign {alignment}\n{symbol}:\n.incbin {json.dumps(str(path))}\n.previous\n'
    return f'__asm__({json.dumps(assembly)});\nextern const uint8_t {symbol}[] __attribute__((visibility("hidden")));\n'


def memory(symbol: str, contents: bytes, pages: int, work: Path) -> tuple[str, str]:
    """The definition of the pages from the first to the last that is not zero, and a FuelshMemory for them."""
    start = (len(contents) - len(contents.lstrip(b"\0"))) // PAGE * PAGE
    kept = contents[start:].rstrip(b"\0")
    kept += bytes(-len(kept) % PAGE)
    return included(symbol, kept, PAGE, work), f"{{{pages}, {start}, {len(kept)}, {symbol}}}"


def files(folders: dict[str, Path]) -> tuple[bytes, bytes]:
    """The table of FuelshFile, and the bytes that it points into. Paths lie together, so a search touches few pages."""
    found = {root.encode(): folder for root, folder in folders.items()}
    for root, folder in folders.items():
        found.update({bytes(root / path.relative_to(folder)): path for path in folder.rglob("*") if path.exists()})
    names = sorted(found)
    table, text = bytearray(), bytearray(b"".join(names))
    places: dict[bytes, int] = {}
    name_offset = 0
    for name in names:
        contents = b"" if found[name].is_dir() else found[name].read_bytes()
        if contents not in places:
            places[contents] = len(text)
            text += contents
        table += struct.pack("=5I", name_offset, len(name), places[contents], len(contents), found[name].is_dir())
        name_offset += len(name)
    return bytes(table), bytes(text)


def describe(commands: list[str], folders: dict[str, Path], fresh: bytes, pages: int, image: bytes, work: Path) -> str:
    def strings(items: list[str]) -> str:
        return "(const char* const[]){" + "".join(json.dumps(item, ensure_ascii=False) + ", " for item in items) + "0}"

    table, text = files(folders)
    fresh_bytes, fresh_memory = memory("fresh", fresh, pages, work)
    image_bytes, image_memory = memory("image", image, len(image) // PAGE, work)
    return "\n".join([
        '#include "wasi/pack_abi.h"',
        fresh_bytes, image_bytes, included("files", table, 8, work), included("file_bytes", text, 8, work),
        "extern const struct FuelshCode code;",
        f"const struct FuelshPack fuelsh_pack = {{FUELSH_PACK_ABI, {strings(commands)}, {strings(list(folders))},",
        f"  &code, {fresh_memory}, {image_memory}, {len(table) // 20}, (const struct FuelshFile*)files,",
        "  (const char*)file_bytes};\n"])
