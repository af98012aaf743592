"""What an effect's `style` can hold (a bundled name, a library reference or a path), and the picker's entries."""

from collections import Counter
from functools import cache
from pathlib import Path

import bpy

from ..engine import Style, WildglyphError, bundled_styles
from . import icons, library

Entry = tuple[str, str, str, int | str, int]  # Identifier, label, tooltip, icon, number.

_numbered: list[str] = []  # It only grows, so an open menu stays right when the library changes under it.


def unregister() -> None:
    _entry.cache_clear()
    _look.cache_clear()


def number(style: str) -> int:
    if style not in _numbered:
        _numbered.append(style)
    return _numbered.index(style)


def numbered(position: int) -> str:
    return _numbered[position]


def entries(chosen: str, *first: str) -> list[Entry]:
    """Any that go `first`, the bundled styles, the library's, then the chosen one if it is not among them."""
    bundled, own = bundled_styles(), library.items().values()
    found = {style: (_label(style), bundled.get(style)) for style in (*first, *bundled)}
    namesakes = Counter(name.casefold() for name in (*bundled, *(item.name for item in own)))
    for item in own:
        mark = f" ({item.identity[:4]})" if namesakes[item.name.casefold()] > 1 else ""
        found[item.reference] = item.name + mark, item.path
    found.setdefault(chosen, (_label(chosen), None))
    return [_entry(style, label, *_describe(style, file)) for style, (label, file) in found.items()]


def locate(style: str) -> str:
    """What the engine should open: a name as it is, a library style's file, a path with Blender's // resolved."""
    if not (file := library.needed_file(style)):
        return bpy.path.abspath(style)
    if not (item := library.find(style)):
        raise WildglyphError(f"The style file {file} is not in your library. Add it with Import Style.")
    return str(item.path)


def missing_files(*chosen: str) -> list[str]:
    """The files to import, for those of these styles that the library lacks."""
    return [file for style in dict.fromkeys(chosen) if (file := library.needed_file(style)) and not library.find(style)]


def _label(style: str) -> str:
    return bpy.path.display_name(Path(library.needed_file(style) or style).name) if style else "Style's Own"


def _describe(style: str, file: Path | None) -> tuple[str, int | str]:
    """A tooltip and an icon."""
    if not style:
        return "No mash-up", "NONE"
    try:
        place = str(file or locate(style))
        return _look(place, library.version(Path(place)))
    except WildglyphError as error:
        return str(error), "ERROR"


@cache
def _look(place: str, _version: object) -> tuple[str, int | str]:
    try:
        style = Style.open(place)
    except WildglyphError as error:
        return str(error), "ERROR"
    icon = icons.show(place, style.thumbnail)
    return style.card.description, "ERROR" if icon is None else icon


@cache  # Blender keeps pointers into an entry's strings, so they must stay alive.
def _entry(style: str, label: str, tooltip: str, icon: int | str) -> Entry:
    return style or "OWN", label, tooltip, icon, number(style)
