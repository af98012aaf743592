"""Renders the pictures in the README and docs/styles.md with the bundled styles."""

from pathlib import Path

import numpy as np
from PIL import Image

from wildglyph.engine import Renderer, Shape, Shot, bundled_styles
from wildglyph_training.evaluation.artists import styled
from wildglyph_training.evaluation.sharpness import DIGIT, Enlargement
from wildglyph_training.frames import over

FOLDER = Path(__file__).parents[1] / "docs" / "images"
FPS = 20
CROP = np.s_[150:490, 690:1090]  # The top of the digit.


def frames(
    text: str, style: str, size: tuple[int, int], values: list[float], ground: str, loop: bool = False
) -> list[Image.Image]:
    shot = Shot(shape=Shape.from_text(text), style=style, size=size, deformation=tuple(values), fps=FPS, loop=loop)
    renderer, backdrop = Renderer(shot), Image.new("RGBA", size, ground)
    pictures = (Image.fromarray(renderer.frame(number)) for number in shot.frames)
    return [Image.alpha_composite(backdrop, picture).convert("RGB") for picture in pictures]


def animate(pictures: list[Image.Image], name: str) -> None:
    first, *rest = pictures
    first.save(FOLDER / name, save_all=True, append_images=rest, duration=1000 // FPS, loop=0, quality=70)


def main() -> None:
    animate(
        frames("WILDGLYPH", "fire", (1100, 250), np.interp(range(70), [2, 25, 56, 69], [0, 1, 1, 0]).tolist(), "black"),
        "title.webp",
    )
    names = []
    for style in bundled_styles():
        animate(frames(style.title(), style, (800, 260), [0.6] * 30, "black", loop=True), f"{style}-loop.webp")
        names.append(np.array(frames(style.title(), style, (800, 300), [0.6], "black")[0]))
        rows = [
            np.hstack([np.array(frames("S8", style, (400, 340), [level], ground)[0]) for level in levels])
            for ground, levels in (("black", (0, 1 / 3, 2 / 3, 1)), ("white", (1 / 3, 1)))
        ]
        digit = Enlargement.draw(styled(style), DIGIT)
        crops = [(over(each[CROP], 0) * 255).round().astype(np.uint8) for each in (digit.large, digit.lanczos)]
        Image.fromarray(np.vstack([rows[0], np.hstack([rows[1], *crops])])).save(FOLDER / f"{style}.webp", quality=90)
    gallery = np.vstack([np.hstack(names[index : index + 2]) for index in range(0, len(names) - 1, 2)])
    Image.fromarray(gallery).save(FOLDER / "gallery.webp", quality=90)


if __name__ == "__main__":
    main()
