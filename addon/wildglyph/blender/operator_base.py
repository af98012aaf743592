"""What the operators share."""

from typing import Literal

from bpy.types import Context, Object, Operator

from ..engine import WildglyphError
from .properties import effect, text_of

Result = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]

SELECT_A_SOURCE = "Select a Text object, curve, mesh or image"

# By the text's session_uid: Undo and renaming can happen mid-bake, and neither references nor names survive both.
being_baked: set[int] = set()


class BaseOperator(Operator):
    def fail(self, error: WildglyphError) -> Result:
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}

    def browse(self, context: Context) -> Result:
        assert context.window_manager
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


class EffectOperator(BaseOperator):
    """Acts on the active object's effect, or on the effect behind the active plane or part of a logo."""

    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012

    @classmethod
    def find(cls, context: Context) -> Object | None:
        return text_of(context.object)

    @classmethod
    def poll(cls, context: Context) -> bool:
        text = cls.find(context)
        if text is None:
            obstacle = SELECT_A_SOURCE
        elif not text.is_editable:
            obstacle = "This object is linked from another file"
        elif text.mode != "OBJECT":
            obstacle = "Leave Edit Mode first"
        elif text.session_uid in being_baked:
            obstacle = "This effect is being baked"
        else:
            return True
        cls.poll_message_set(obstacle)
        return False

    @classmethod
    def text(cls, context: Context) -> Object:
        text = cls.find(context)
        assert text  # `poll` has passed.
        return text


def active_effect(context: Context) -> Object | None:
    """The owner of the effect that the panel shows, if its settings can be changed."""
    text = text_of(context.object)
    return text if text and text.is_editable and effect(text).enabled else None
