"""What the user has set in the add-on's preferences."""

import bpy

ADDON = __name__.rsplit(".", 2)[0]


def preference(name: str, default: str) -> str:
    """The default also serves a script that has registered the package without installing it."""
    assert bpy.context.preferences
    addon = bpy.context.preferences.addons.get(ADDON)
    return getattr(addon and addon.preferences, name, default)
