"""Optical flow, and the statistics on which motion is compared with a clip's."""

import math
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from ..frames import Pixels, Plane, Scores, grey, premultiplied, ratio, solid, subject
from .distributions import Samples, drawn, sliced_wasserstein

_SAMPLES = 8192
_BORDER = 16  # Of emptiness: the flow's patches need room.


def follow(first: Plane, second: Plane) -> Plane:
    """(height, width, 2): how far each pixel of `first` goes, right and down."""
    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    before, after = (np.pad(np.rint(plane * 255).astype(np.uint8), _BORDER) for plane in (first, second))
    flow = finder.calc(before, after, np.empty(0, np.float32))
    return np.asarray(flow, np.float32)[_BORDER:-_BORDER, _BORDER:-_BORDER]


def carried_back(second: Plane, flow: Plane) -> Plane:
    """What the first frame would be, if the flow explained all of the change."""
    y, x = np.indices(second.shape, np.float32)
    return np.asarray(cv2.remap(second, x + flow[..., 0], y + flow[..., 1], cv2.INTER_CUBIC), np.float32)


def boiling(frames: Pixels) -> float:
    """What flow leaves unexplained from each frame to the next, as a share of the subject's own contrast."""
    pictures = premultiplied(frames)
    shares = []
    for (first, second), within in zip(pairwise(grey(pictures)), subject(pictures), strict=False):
        left = np.abs(carried_back(second, follow(first, second)) - first)[within]
        shares.append(ratio(left.sum(), np.abs(first[within] - ratio(first[within].sum(), within.sum())).sum()))
    return float(np.mean(shares))


@dataclass(frozen=True)
class Movement:
    velocities: Samples  # Style pixels a second, right and down, drawn in proportion to how much their pixels change.
    reshaping: float  # Style pixels a second by which the outline moves other than with the flow.

    @classmethod
    def of(cls, frames: Pixels, rate: float, streaming: bool) -> "Movement":
        """Frames at the styles' own scale, `rate` to a second. `streaming`: the subject flows rather than sways."""
        planes, masks = grey(premultiplied(frames)), solid(frames).astype(np.float32)
        flows = np.stack([follow(*pair) for pair in pairwise(planes)])
        carried = np.stack([carried_back(*pair) for pair in zip(masks[1:], flows, strict=True)]) > 0.5
        length = np.hypot(*np.gradient(masks[:-1], axis=(1, 2))).sum()
        if streaming:  # A letter stands still while flames stream through it, and its edges would hold the flow back.
            passing = planes - planes.mean(0)
            passing = 0.5 + passing * np.float32(ratio(0.5, np.abs(passing).max()))
            flows = np.stack([follow(*pair) for pair in pairwise(passing)])
        # Flow can be seen only where something changes. So the still body of a letter does not count as slow motion.
        velocities = drawn(flows.reshape(-1, 2), _SAMPLES, np.abs(np.diff(planes, axis=0)).ravel())
        strayed = (carried != masks[:-1]) & (masks[1:] != masks[:-1])  # What streams past a still outline is no change.
        return cls(velocities * np.float32(rate), rate * ratio(strayed.sum(), length))

    @property
    def pace(self) -> float:
        return float(np.linalg.norm(self.velocities, axis=1).mean())

    def scores(self) -> Scores:
        right, down = self.velocities.mean(0).tolist()
        return {
            "direction": math.degrees(math.atan2(-down, right)) % 360,
            "coherence": ratio(math.hypot(right, down), self.pace),
            "pace": self.pace,
            "reshaping": self.reshaping,
        }

    def against(self, clip: "Movement") -> Scores:
        flow = ratio(sliced_wasserstein(self.velocities, clip.velocities), clip.pace)
        outline = ratio(abs(self.reshaping - clip.reshaping), clip.reshaping)
        return {"flow_distance": flow, "outline_distance": outline, "motion_distance": (flow + outline) / 2}
