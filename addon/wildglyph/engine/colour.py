"""Colours, and sRGB's curve."""

import numpy as np

from .fields import Field

Colour = tuple[float, float, float]  # sRGB, 0 to 1.
WHITE = (1.0, 1.0, 1.0)


def to_linear(srgb: Field) -> Field:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: Field) -> Field:
    return np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
