"""How each kind of subject is worn by the letters: its layers of pieces, and the look of what is painted under them."""

from dataclasses import replace

import numpy as np

from wildglyph.engine.scatter import Layer

from ..frames import Picture
from ..recipe import Look
from .imaging import blurred
from .keying import incandescent
from .patches import edge_width

_BULK = 21  # Style pixels: a front piece covers as much as a disc of this radius, which about spans a bold stroke.
_FACINGS = {"up": (1, 1.2, 1.12), "along": (0.8, 0.55, 0.8), "out": (1.2, 0.7, 0.95)}  # Size, disorder and girth.


def heaped(count: int, bulk: float, facing: str, tone: float, crosses: list[tuple[int, int]]) -> tuple[Layer, ...]:
    """`bulk` is the radius of a disc with a thing's area, over its own. `tone` is their brightness."""
    shadow = round(0.7 - 0.45 * tone, 2)  # On pale things a deep one looks like a drawn line.
    size, disorder, girth = _FACINGS[facing]
    radius = min(size * _BULK / bulk, 64)
    front = Layer(
        pieces=tuple(range(count)),
        crosses=(*((index, index) for index in range(count)), *crosses),  # Past these, the best come round again.
        radius=round(radius, 1),
        spacing=round(max(1.2 * radius * bulk, 10), 1),
        reach=28,
        girth=round(min(0.95, girth * bulk), 2),
        facing=facing,
        disorder=disorder,
        tilt=0.35,
        sway=0.07,
        shade=0.1,
        shadow=shadow,
    )
    radius, spacing = round(0.66 * front.radius, 1), round(0.58 * front.spacing, 1)
    return replace(front, radius=radius, spacing=spacing, reach=9, sway=0.03, shade=round(0.85 * shadow, 2)), front


def drifting(inner: int, outer: int, density: float, glows: bool) -> tuple[Layer, ...]:
    """A photo's streaks along the strokes, and its tongues standing out of them.

    `density` is its mean opacity. Dense pieces must be faint, or together they wash out what is painted under them.
    """
    streaks = Layer(
        pieces=tuple(range(inner)),
        radius=62,
        spacing=34,
        reach=8,
        girth=0.18,
        facing="along",
        disorder=0.3,
        sway=0.05,
        opacity=round(float(np.interp(density, (0.25, 0.65), (0.9, 0.35))), 2),
        sharpen=1.5,
        glow=glows,
        spread=20,
        life=2.6,
    )
    tongues = Layer(
        pieces=tuple(range(inner, inner + outer)),
        radius=74,
        spacing=40,
        reach=46,
        girth=0.3,
        disorder=0.45,
        sway=0.1,
        opacity=0.99,
        sharpen=0.6,
        glow=glows,
        spread=150,
        life=3.4,
    )
    if glows:
        return tongues, streaks
    # What does not glow would be grey where it faded, so its tongues lie close and whole.
    return replace(tongues, radius=60, spacing=27, reach=26, girth=0.48, spread=0, sharpen=0), replace(
        streaks, sharpen=0.3
    )


def streaming(count: int, rise: float, glows: bool) -> tuple[Layer, ...]:
    layer = Layer(
        pieces=tuple(range(count)),
        radius=66,
        spacing=33,
        reach=30,
        girth=0.22,
        facing="up",
        disorder=0.22,
        opacity=0.8,
        sharpen=0.8,
        glow=glows,
        spread=36,
        life=round(float(np.clip(90 / abs(rise), 0.36, 2)), 2),
        rise=round(1.06 * rise, 1),
    )
    return (layer,)


def undergrowth(colours: Picture) -> Look:
    """For the chinks between things of these (count, 3) colours."""
    tone = round(0.72 * float(colours.mean()), 3)
    low, high = 0.6 * np.percentile(colours, 15, 0), np.percentile(colours, 80, 0)
    return Look(core=tone, tip=tone, wisps=1.5, haze=0.1, solid=0.95, darkest=_colour(low), lightest=_colour(high))


def body(survey: Picture, scale: float, glows: bool) -> Look:
    """For a vapour, from a few premultiplied frames of it that have `scale` style pixels to a pixel."""
    seen = survey[survey[..., 3] > 0.3 * survey[..., 3].max()]
    colours, tones = seen[:, :3] / seen[:, 3:], seen[:, :3].mean(1)
    core, tip = np.percentile(tones, (73, 25)).tolist()
    edge = scale * np.median([edge_width(frame[..., 3]) for frame in survey])
    return Look(
        core=round(core * (0.9 if glows else 0.97), 3),
        tip=round(tip, 3),
        falloff=22,
        variety=0.14,
        wisps=round(float(np.clip(1.1 * edge, 5, 13)), 1),
        softness=round(float(np.clip(edge / 7, 1, 2.5)), 2),
        haze=0.12,
        solid=0.55 if glows else 0.62,
        warm=glows and incandescent(survey[len(survey) // 2]),
        darkest=_colour(np.percentile(colours, 1, 0)),
        lightest=_colour(np.percentile(colours, 99.7, 0)),
    )


def sparse(survey: Picture) -> bool:
    """Whether premultiplied frames show specks, such as sparks or stars, which cannot fill a stroke."""
    alphas = survey[..., 3]
    return bool(sum((alpha * blurred(alpha, 12)).sum() for alpha in alphas) < 0.4 * np.square(alphas).sum())


def glittering(survey: Picture, layers: tuple[Layer, ...]) -> dict[str, object]:
    """For glowing specks: many more pieces, over a dim haze of their colour."""
    hue = survey[..., :3].sum((0, 1, 2))
    hue = (hue / hue.max()) ** 2.5
    look = Look(core=0.3, tip=0.2, wisps=16, softness=4, defocus=3, haze=0.03, solid=0.6)
    dense = (replace(layer, spacing=round(0.6 * layer.spacing), opacity=0.99, sharpen=0) for layer in layers)
    return {"look": replace(look, darkest=_colour(0.32 * hue), lightest=_colour(0.38 * hue)), "scatter": tuple(dense)}


def _colour(values: Picture) -> tuple[float, float, float]:
    red, green, blue = (round(float(value), 3) for value in values)
    return red, green, blue
