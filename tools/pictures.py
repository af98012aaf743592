"""Renders the pictures in the README and docs/styles.md with the bundled styles."""

from pathlib import Path

import numpy as np
from PIL import Image

from wildglyph.engine import Renderer, Shape, Shot, bundled_styles

FOLDER = Path(__file__).parents[1] / "docs" / "images"
FPS = 25


def frames(text: str, style: str, size: tuple[int, int], values: list[float], ground: str) -> list[Image.Image]:
    renderer = Renderer(Shot(shape=Shape.from_text(text), style=style, size=size, deformation=tuple(values), fps=FPS))
    backdrop = Image.new("RGBA", size, ground)
    pictures = (Image.fromarray(renderer.frame(number)) for number in renderer.shot.frames)
    return [Image.alpha_composite(backdrop, picture).convert("RGB") for picture in pictures]


def main() -> None:
    swell = np.interp(range(100), [3, 35, 80, 99], [0, 1, 1, 0]).tolist()
    first, *rest = frames("WILDGLYPH", "fire", (1100, 250), swell, "black")
    first.save(FOLDER / "title.webp", save_all=True, append_images=rest, duration=1000 // FPS, loop=0, quality=75)
    for style in bundled_styles():
        rows = [
            np.hstack([np.array(frames("S8", style, (400, 340), [level], ground)[0]) for level in (0, 1 / 3, 2 / 3, 1)])
            for ground in ("black", "white")
        ]
        Image.fromarray(np.vstack(rows)).save(FOLDER / f"{style}.webp", quality=90)


if __name__ == "__main__":
    main()
