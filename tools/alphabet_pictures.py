"""Renders docs/images/alphabets.webp: tools/alphabet_pictures.py FONTS, with the folder that get_fonts.py fills."""

import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from wildglyph.engine.alphabet import complete_font, read_samples
from wildglyph_training.alphabet.judging import picture

# All from held-out families.
HANDS = {
    "Cantarell-ExtraBold": "BRIGHT",
    "CooperHewitt-Thin": "Hamper",
    "EBGaramond-Regular": "Wonder",
    "PlayfairDisplay-BoldItalic": "Ginger",
    "BecauseWeCreate-Regular": "BRAVES",
    "frcslbx14": "garden",
    "QTOKCorral": "RODEAS",
}
WIDTH, ROW = 1800, 130


def main(fonts: Path) -> None:
    sheet = Image.new("RGB", (WIDTH, ROW * len(HANDS)), "white")
    draw = ImageDraw.Draw(sheet)
    draw.rectangle((0, 0, 470, sheet.height), "#ffd98a")
    with tempfile.TemporaryDirectory() as folder:
        for row, (face, word) in enumerate(HANDS.items()):
            picture(next(fonts.glob(f"*/{face}.*")), word, 250).save(scan := Path(folder, "word.png"))
            font = complete_font(read_samples(scan, word), Path(folder, f"{row}.ttf")).font
            made = ImageFont.truetype(font, 96, layout_engine=ImageFont.Layout.BASIC)
            for x, text in ((25, word), (500, "Quickly, 0123456789 Jump!")):
                draw.text((x, (row + 0.72) * ROW), text, "black", made, "ls")
    sheet.save(Path(__file__).parents[1] / "docs" / "images" / "alphabets.webp", quality=90)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
