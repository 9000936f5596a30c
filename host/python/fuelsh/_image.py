"""Root file systems for sandboxes to start from."""
import os
from typing import Any, Self

from . import _native
from ._files import Path


class Image:
    """A folder, or a tar as `docker export` writes. It is read once, and any number of sandboxes and threads share it.

    A pickle holds only its path, and fails to load if what is there has changed.
    """

    def __init__(self, path: Path) -> None:
        self.path: str | None = os.path.abspath(os.fsdecode(path))
        self._handle = _native.Image(os.fsencode(path))

    @classmethod
    def from_tar(cls, data: bytes) -> Self:
        image = object.__new__(cls)
        image.path = None
        image._handle = _native.Image.from_tar(data)
        return image

    def __repr__(self) -> str:
        return f"<Image {self._handle.fingerprint():016x}>"

    def __reduce__(self) -> tuple[Any, ...]:
        if self.path is None:
            raise TypeError("an image made from bytes cannot be sent; give the path of a tar")
        return _read_again, (self.path, repr(self))


def _read_again(path: str, expected: str) -> Image:
    image = Image(path)
    if repr(image) != expected:
        raise _native.Error(f"the image {path} is not the same as it was")
    return image


def as_image(image: Image | Path) -> Image:
    return image if isinstance(image, Image) else Image(image)
