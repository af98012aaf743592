"""The Blender layer: turns text or a logo into a Shot, drafts and bakes it in child processes, and delivers it."""

import bpy

from . import bake, delivery, operators, panel, preview, properties, storage, styles, subpanels

_CLASSES = (*properties.CLASSES, *operators.CLASSES, panel.WILDGLYPH_PT_effect, *subpanels.CLASSES)


def register() -> None:
    styles.register()
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Object.wildglyph = bpy.props.PointerProperty(type=properties.WildglyphEffect)  # type: ignore[attr-defined, func-returns-value]
    preview.register()  # First, so that its drafts are gone when the others look at a file that is being saved.
    storage.register()
    delivery.register()


def unregister() -> None:
    bake.cancel_all()
    preview.unregister()
    delivery.unregister()
    storage.unregister()
    del bpy.types.Object.wildglyph  # type: ignore[attr-defined]
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
    styles.unregister()
