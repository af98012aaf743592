"""Large frames, beside the best that can simply be made of their drafts."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..frames import Picture, Scores, grey, premultiplied, ratio, resized, subject, valid
from .artists import Artist, Take
from .words import Word

DIGIT = Take(Word("8", "LiberationSans-Bold.ttf"), 0.5, cap=700, canvas=(1920, 1080))
TITLE = Take(Word("Sky", "LiberationSerif-Bold.ttf"), 0.5, cap=900, canvas=(3840, 2160))
_DRAFT = 4  # Times smaller each way.
_UNSHARP = 2.0  # The unsharp mask's σ, which is half a pixel of the draft. Its amount is 100%.


@dataclass(frozen=True)
class Enlargement:
    large: Picture
    draft: Picture
    lanczos: Picture  # The draft at the large size, sharpened.

    @classmethod
    def draw(cls, artist: Artist, take: Take) -> "Enlargement":
        small = replace(take, cap=take.cap / _DRAFT, canvas=(take.size[0] // _DRAFT, take.size[1] // _DRAFT))
        large, draft = (premultiplied(artist(each)[0]) for each in (take, small))
        smooth = resized(draft, _DRAFT, _DRAFT)
        return cls(large, draft, valid(2 * smooth - _blurred(smooth, _UNSHARP)))

    def scores(self, picture: Picture) -> Scores:
        """Of the large frame, or of the Lanczos one."""
        shrunk = resized(picture, 1 / _DRAFT, 1 / _DRAFT)
        return {
            "draft_error": ratio(np.abs(shrunk - self.draft).sum(), self.draft.sum()),
            "fine_detail": fine_detail(picture),
        }


def fine_detail(picture: Picture) -> float:
    """The mean of what a blur of one pixel removes from the subject, from 0 to 255."""
    plane, within = grey(picture), subject(picture)
    return 255 * ratio(np.abs(plane - _blurred(plane, 1))[within].sum(), within.sum())


def _blurred(picture: Picture, sigma: float) -> Picture:
    return np.asarray(cv2.GaussianBlur(picture, (0, 0), sigma), np.float32)
