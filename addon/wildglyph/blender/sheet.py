"""The plane in which the engine's shapes lie, within an object's space."""

from dataclasses import dataclass

import numpy as np
from mathutils import Vector
from numpy.typing import NDArray

from .geometry import Points

Array = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Sheet:
    centre: Array
    axes: Array  # Rows: right, up and towards the viewer. Only a stretched image has any but length 1.
    unit: float  # The length of one of the engine's units.

    @classmethod
    def facing_z(cls, centre: tuple[float, float, float], unit: float) -> "Sheet":
        return cls(np.array(centre), np.eye(3), unit)

    def flatten(self, points: Points) -> Array:
        """(..., 2) in units from the centre, y up."""
        return (points - self.centre) @ self.axes[:2].T / self.unit

    def corners(self, width: float, height: float) -> list[Vector]:
        """A rectangle about the centre, given in units; anticlockwise from the bottom left."""
        halves = np.array(((-1, -1), (1, -1), (1, 1), (-1, 1))) * (width, height) / 2
        return [Vector(corner) for corner in self.centre + halves @ self.axes[:2] * self.unit]


def find_axes(points: Points, thickest: float) -> Array:
    """The axes of the plane that (count, 3) points lie in, if they are no thicker than `thickest` times their height.

    Otherwise they are seen along Z, as Blender's text and 2D curves are.
    """
    variances, directions = np.linalg.eigh(np.cov(points.T))
    normal = directions[:, 0]
    if variances[0] > thickest**2 * variances[1] or abs(normal[2]) > 0.999:
        return np.eye(3)
    nearest = np.abs(normal).argmax()
    if abs(normal[nearest]) > 0.999:  # A bevel or a stray part does not tilt an upright logo.
        normal = np.eye(3)[nearest]
    normal = normal * np.sign(normal[nearest]) * (1, -1, 1)[nearest]  # Towards Blender's right, front or top view.
    right = np.cross((0, 1, 0) if nearest == 2 else (0, 0, 1), normal)
    right /= np.linalg.norm(right)
    return np.array([right, np.cross(normal, right), normal])
