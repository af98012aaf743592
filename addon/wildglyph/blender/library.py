"""The user's own styles: a folder of style files, to which a .blend refers as `library:Lava-0123456789ab.wgstyle`.

Only the digits count. They are the style's identity, which travels with the file whatever it is called: a style that
was trained here carries it in the zip, and keeps it through further training; any other's is a digest of its content.
"""

import contextlib
import hashlib
import io
import re
import secrets
import shutil
import zipfile
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ..engine import Style, WildglyphError
from ..engine.files import replacing
from ..engine.style import SUFFIX
from . import icons
from .storage import file_stem
from .user_folder import user_folder

_PREFIX = "library:"
_MEMBER = "identity"
_DIGITS = 12


@dataclass(frozen=True)
class Item:
    path: Path
    name: str
    identity: str

    @property
    def reference(self) -> str:
        return _PREFIX + _file_name(self.name, self.identity)


def folder() -> Path:
    return user_folder() / "styles"


def new_identity() -> str:
    return secrets.token_hex(_DIGITS // 2)


def listing() -> list[tuple[Path, tuple[int, int]]]:
    """The folder's files and their versions."""
    return [(path, version(path)) for path in sorted(folder().glob(f"*{SUFFIX}"))]


def version(path: Path) -> tuple[int, int]:
    """Changes when the file does."""
    try:
        status = path.stat()
    except OSError:
        return 0, 0
    return status.st_mtime_ns, status.st_size


def items() -> dict[str, Item]:
    """By identity, in the order of their names. Files that are not whole styles are left out."""
    found = filter(None, (_listed(*file) for file in listing()))
    return {item.identity: item for item in sorted(found, key=lambda item: item.name.casefold())}


def needed_file(reference: str) -> str | None:
    """The name under which a library style is exported, or None for any other kind of style."""
    return reference.removeprefix(_PREFIX) if reference.startswith(_PREFIX) else None


def find(reference: str) -> Item | None:
    file = needed_file(reference)
    return items().get(file.removesuffix(SUFFIX)[-_DIGITS:]) if file else None


def add(file: Path, identity: str | None = None) -> tuple[Item, Path | None]:
    """Copy a style in, giving it `identity` if it is newly trained. Also returns where a replaced version was put."""
    try:
        incoming = _read(file)
        content = _stamped(file, identity) if identity else file.read_bytes()
        identity = identity or incoming.identity
        present, aside = items().get(identity), None
        path = present.path if present else folder() / _file_name(incoming.name, identity)
        earlier = path.read_bytes() if path.exists() else None
        if earlier != content:
            if earlier:
                aside = folder() / "replaced" / f"{path.stem}-{_digest(earlier)}{SUFFIX}"
                aside.parent.mkdir(exist_ok=True)
                shutil.copyfile(path, aside)
            folder().mkdir(parents=True, exist_ok=True)
            with replacing(path) as partial:
                partial.write_bytes(content)
    except OSError as error:
        raise WildglyphError(f"Cannot add {file.name} to the library in {folder()}: {error.strerror}.") from error
    return Item(path, incoming.name, identity), aside


@lru_cache(1024)
def _listed(path: Path, _version: object) -> Item | None:
    with contextlib.suppress(WildglyphError, OSError):
        return _read(path)
    return None


def _read(path: Path) -> Item:
    style = Style.open(path)
    if not icons.decode(style.thumbnail):
        raise WildglyphError(f"The style {path} is damaged: its thumbnail cannot be read.")
    stamp = ""
    with zipfile.ZipFile(path) as archive, contextlib.suppress(KeyError, zipfile.BadZipFile):
        stamp = archive.read(_MEMBER).decode(errors="replace")
    identity = stamp if re.fullmatch(f"[0-9a-f]{{{_DIGITS}}}", stamp) else _digest(path.read_bytes())
    return Item(path, " ".join(style.card.name.split()) or "Unnamed", identity)


def _stamped(file: Path, identity: str) -> bytes:
    content = io.BytesIO(file.read_bytes())
    with zipfile.ZipFile(content, "a") as archive:
        archive.writestr(zipfile.ZipInfo(_MEMBER), identity)  # Undated, so that equal styles stay equal.
    return content.getvalue()


def _file_name(name: str, identity: str) -> str:
    return f"{file_stem(name)}-{identity}{SUFFIX}"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:_DIGITS]
