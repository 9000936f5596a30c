"""Stands in for ctypes, since no C library can be called. Packages import it for the sizes of C's types."""
import struct

import _fuelsh  # type: ignore[import]

_FORMATS = {
    "bool": "?", "char": "c", "byte": "b", "ubyte": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I",
    "long": "l", "ulong": "L", "longlong": "q", "ulonglong": "Q", "size_t": "N", "ssize_t": "n", "float": "f",
    "double": "d", "void_p": "P", "char_p": "P", "wchar": "i", "int8": "b", "uint8": "B", "int16": "h", "uint16": "H",
    "int32": "i", "uint32": "I", "int64": "q", "uint64": "Q",
}


def _lack(name: str) -> str:
    _fuelsh.note_unsupported(f"ctypes.{name} (L-PACK-002)")
    return f"ctypes.{name} is not supported by fuelsh"


class _SimpleCData:
    _type_: str

    def __init__(self, *value: object) -> None:
        raise NotImplementedError(_lack(f"{type(self).__name__}()"))


for _name, _format in _FORMATS.items():
    globals()[f"c_{_name}"] = type(f"c_{_name}", (_SimpleCData,), {"_type_": _format})


def sizeof(kind: type[_SimpleCData]) -> int:
    return struct.calcsize(kind._type_)


def __getattr__(name: str) -> object:
    raise AttributeError(name if name.startswith("__") else _lack(name))
