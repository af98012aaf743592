"""Reading an ID's animation without changing the frame."""

import re
from collections.abc import Iterator
from typing import Any

from bpy.types import ID, FCurve, bpy_struct
from bpy_extras import anim_utils

_PATH = re.compile(r'(?P<owner>.*?)(?:(?:^|\.)(?P<name>\w+)|(?P<custom>\["(?:[^"\\]|\\.)*"\]))(?:\[(?P<index>\d+)\])?')
_COMPONENTS = {"x": 0, "y": 1, "z": 2}


def action_curves(player: Any) -> list[FCurve]:
    """The F-curves that are in force in the action of an ID's animation data or of an NLA strip."""
    if not player or not player.action:
        return []
    bag = anim_utils.action_get_channelbag_for_slot(player.action, player.action_slot)  # type: ignore[func-returns-value]
    curves: list[FCurve] = bag.fcurves if bag else []
    return [curve for curve in curves if not (curve.mute or curve.is_empty or (curve.group and curve.group.mute))]


def all_curves(block: ID) -> Iterator[tuple[FCurve, Any]]:
    """Every F-curve and driver that acts on an ID, each with the NLA strip that plays it, if any."""
    data = getattr(block, "animation_data", None)
    if data is None:
        return
    for curve in (*action_curves(data), *(driver for driver in data.drivers if not driver.mute)):
        yield curve, None
    for track in data.nla_tracks:
        for strip in () if track.mute else track.strips:
            for curve in action_curves(strip):
                yield curve, strip


def resolve(block: ID, path: str) -> tuple[Any, str, int | None] | None:
    """The struct, property and index at a data path, or None if it leads nowhere. Custom properties read ["so"]."""
    parts = _PATH.fullmatch(path)
    if parts is None:
        return None
    try:
        block.path_resolve(path)
    except ValueError:
        return None
    struct = block.path_resolve(parts["owner"]) if parts["owner"] else block
    if isinstance(struct, bpy_struct):
        return struct, parts["name"] or parts["custom"], int(parts["index"]) if parts["index"] else None
    whole = resolve(block, parts["owner"])  # The path ends in part of a value, as location.x does.
    return whole and (whole[0], whole[1], _COMPONENTS.get(parts["name"]) if len(struct) == 3 else None)
