"""The Blender layer: turns text or a logo into a Shot, drafts and bakes it in child processes, and delivers it."""

import bpy

from . import (
    alphabet_operators,
    bake,
    delivery,
    icons,
    library_operators,
    operators,
    panel,
    preferences,
    preview,
    properties,
    storage,
    styles,
    subpanels,
    training,
    training_operators,
    training_panel,
)

_CLASSES = (
    *preferences.CLASSES,
    *properties.CLASSES,
    *operators.CLASSES,
    *library_operators.CLASSES,
    *training_operators.CLASSES,
    panel.WILDGLYPH_PT_effect,
    training_panel.WILDGLYPH_PT_training,
    *subpanels.CLASSES,
    *alphabet_operators.CLASSES,
)


def register() -> None:
    icons.register()
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Object.wildglyph = bpy.props.PointerProperty(type=properties.WildglyphEffect)  # type: ignore[attr-defined, func-returns-value]
    preview.register()  # First, so that its drafts are gone when the others look at a file that is being saved.
    storage.register()
    delivery.register()


def unregister() -> None:
    bake.cancel_all()
    training.dismiss()
    preview.unregister()
    delivery.unregister()
    storage.unregister()
    del bpy.types.Object.wildglyph  # type: ignore[attr-defined]
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
    styles.unregister()
    icons.unregister()
