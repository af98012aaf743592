"""The numbers that can change from frame to frame. Options and Blender's properties are made from these."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Control:
    label: str
    help: str
    default: float
    low: float = 0.0
    high: float = 1.0


CONTROLS = {
    "deformation": Control(
        "Deformation", "How far the style takes over the outline, from clean letters at 0 to wild at 1", 0.6
    ),
    "swell": Control("Swell", "How far deformation rises toward 1 as each number or word arrives", 0.0),
    "speed": Control("Speed", "The pace of the style's motion. 0 freezes it", 1.0, high=4.0),
    "feature_size": Control("Feature Size", "The size of flames or leaves, against the letters", 1.0, 0.25, 3.0),
    "reveal": Control("Reveal", "How far the front has crossed the shape: nothing shows at 0, and all at 1", 1.0),
    "burn": Control("Burn Away", "How far a second front has followed, taking the shape away", 0.0),
    "reveal_direction": Control(
        "Reveal Direction", "Where the fronts go, in degrees: 0 is to the right, and 90 upward", 0.0, -360.0, 360.0
    ),
    "softness": Control("Softness", "How wide and ragged the fronts are", 0.3),
    "clean": Control("Clean Mix", "Settles the style into the exact artwork, which alone shows at 1", 0.0),
}
