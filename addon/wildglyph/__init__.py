"""Wildglyph: text that bursts into flame or leaf.

This package is both a Blender extension and an ordinary library. The Blender layer is imported only when Blender
enables the extension, so `import wildglyph.engine` works without bpy.
"""


def register() -> None:
    from . import blender

    blender.register()


def unregister() -> None:
    from . import blender

    blender.unregister()
