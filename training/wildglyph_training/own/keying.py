"""Parts a subject from a plain ground, by colour."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..frames import Mask, Picture
from .imaging import blurred, sized, surveyed

_RIM = 8  # Survey pixels of the border, in which the ground is sought.
_NEAR = 0.045  # How far a plain ground strays from its smooth surface,
_PLAIN = 0.42  # and the share of the border that must be so near.
_MOTTLED = 0.017  # A ground that strays more than this as a rule is a blurred scene.
_BLACK, _DUSK, _SKY = 0.17, 0.3, 0.55  # The lightest that counts as black, as a dark scene, and as a night sky.


@dataclass(frozen=True)
class Ground:
    surface: Picture  # RGB at the survey's size. It may shade gently, as skies and studio walls do.
    noise: float
    black: bool

    @classmethod
    def find(cls, colour: Picture) -> "Ground | None":
        small = surveyed(colour)
        rim = np.ones(small.shape[:2], bool)
        rim[_RIM:-_RIM, _RIM:-_RIM] = False
        calm = _calm(small)
        samples = small[rim][::8]
        commonest = samples[(np.abs(samples - samples[:, None]).max(2) < _NEAR).sum(0).argmax()]
        starts = calm & rim & (np.abs(small - commonest).max(2) < _NEAR), calm  # For a wall, and for a sky.
        for surface in (_surface(small, calm, start) for start in starts):
            error = np.abs(small - surface).max(2)
            near = calm & (error < _NEAR)
            mottle = np.median(error[near]) / _MOTTLED if near.mean() > 0.15 else 1
            if mottle < 1 and near[rim].mean() > _PLAIN * (0.5 + 0.5 * mottle):
                noise = 0.03 + float(np.percentile(error[near], 90))
                return cls(surface, noise, black=bool(np.median(surface.max(2)) < _BLACK))
        return None

    @classmethod
    def at_night(cls, colour: Picture) -> "Ground | None":
        """An uneven but dark scene, in which something shines."""
        small = surveyed(colour)
        darkest = _SKY if _calm(small).mean() > 0.6 else _DUSK
        if np.median(small.max(2)) > darkest or np.percentile(colour.max(2), 99.97) < 0.93:
            return None
        unlit = cv2.morphologyEx(cv2.dilate(small, np.ones((3, 3))), cv2.MORPH_OPEN, np.ones((31, 31)))
        return cls(blurred(np.asarray(unlit, np.float32).clip(max=_SKY), 3), 0.16, black=True)

    @property
    def name(self) -> str:
        return "black" if self.black else "white" if np.median(self.surface.min(2)) > 0.85 else "plain"

    def behind(self, colour: Picture) -> Picture:
        return sized(self.surface, (colour.shape[1], len(colour)))

    def contrast(self, colour: Picture) -> Picture:
        """The least opacity that could make each colour out of the ground's."""
        ground = self.behind(colour)
        away = colour - ground
        if self.black:
            return np.asarray(((away / (1 - ground).clip(0.3)).max(2) - self.noise).clip(0), np.float32)
        room = np.where(away > 0, 1 - ground, ground).clip(0.4)
        return np.asarray(((np.abs(away) - self.noise) / room).max(2).clip(0), np.float32)

    def full(self, samples: list[Picture], solid: bool = False) -> float:
        """The contrast that counts as opaque: a vapour's densest, or what much of a solid reaches."""
        contrast = np.stack([self.contrast(surveyed(colour)) for colour in samples])
        seen = contrast[contrast > 0.04]
        return max(0.3, float(np.percentile(seen, 98 if self.black else 60 if solid else 92))) if seen.size else 1.0

    def key(self, colour: Picture, full: float) -> Picture:
        """Premultiplied RGBA. A glow's brightness is its opacity, so that no black shows on a light background."""
        alpha = (self.contrast(colour) / full).clip(0, 1)
        if not self.black:
            return unmixed(colour, alpha, self.behind(colour))
        light = (colour - self.behind(colour) * (1 - alpha[..., None])).clip(0)
        return np.dstack([light * (alpha / light.max(2).clip(1e-4))[..., None], alpha])


def _calm(picture: Picture) -> Mask:
    return np.asarray(np.abs(picture - blurred(picture, 2)).max(2) < _NEAR / 2)


def _surface(picture: Picture, calm: Mask, near: Mask) -> Picture:
    """A gentle polynomial, fitted again and again to the calm pixels that lie near it."""
    y, x = np.meshgrid(*(np.linspace(-1, 1, side, dtype=np.float32) for side in calm.shape), indexing="ij")
    terms = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y, y**3], 2)
    for slack in (3, 2, 1.5, 1, 1, 1) if near is calm else (1,) * 6:
        seen, wanted = terms[near].astype(np.float64), picture[near]
        stiff = np.diag([1e-6, *[1e-6 + 2e-4 * len(seen)] * 6])
        surface: Picture = (terms @ np.linalg.solve(seen.T @ seen + stiff, seen.T @ wanted)).astype(np.float32)
        near = calm & (np.abs(picture - surface).max(2) < slack * _NEAR)
    return surface.clip(0, 1)


def unmixed(colour: Picture, alpha: Picture, ground: Picture | None = None) -> Picture:
    """Premultiplied RGBA with no ground left in its soft edges. An unknown ground is carried in from round them."""
    if ground is None:
        clear = surveyed(np.dstack([colour, np.ones_like(alpha)]) * (alpha < 0.02)[..., None])
        spread = blurred(clear, 2) + 0.01 * blurred(clear, 10) + 1e-4 * clear.mean((0, 1))
        ground = sized(spread[..., :3] / spread[..., 3:].clip(1e-12), (alpha.shape[1], len(alpha)))
    opacity = alpha[..., None]
    return np.dstack([(colour - (1 - opacity) * ground).clip(0, opacity), alpha]).astype(np.float32)


def incandescent(cut: Picture) -> bool:
    """Whether it runs from red to yellow as it brightens, and burns out, as flames do."""
    small = surveyed(cut)
    red, green, blue, _ = small[small[..., 3] > 0.1].T
    if (
        len(red) < 20
        or red.std() < 0.01
        or (red > 0.75).mean() < 0.05
        or ((red >= green) & (red >= blue)).mean() < 0.97
    ):
        return False
    hue = green / red.clip(1e-3)
    return bool(hue[red > np.percentile(red, 80) - 1e-3].mean() - hue[red <= np.percentile(red, 30)].mean() > 0.15)
