"""The Blender layer: turns a Text object into a Shot, has a worker bake it, and shows the frames on a plane."""

import bpy

from . import bake, delivery, operators, panel, properties, storage, styles

_CLASSES = (*properties.CLASSES, *operators.CLASSES, panel.WILDGLYPH_PT_effect)


def register() -> None:
    styles.register()
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Object.wildglyph = bpy.props.PointerProperty(type=properties.WildglyphEffect)  # type: ignore[attr-defined, func-returns-value]
    storage.register()
    delivery.register()


def unregister() -> None:
    bake.cancel_all()
    delivery.unregister()
    storage.unregister()
    del bpy.types.Object.wildglyph  # type: ignore[attr-defined]
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
    styles.unregister()
