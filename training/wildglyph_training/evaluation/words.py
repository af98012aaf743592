"""The words and faces to evaluate on. None of these families is in `lettering.FONTS`."""

from typing import NamedTuple


class Word(NamedTuple):
    text: str
    face: str | None = None  # A font file's name; None is the command line's default.


HEAVY = Word("Rag", "LeagueSpartan-Black.otf")
LIGHT = Word("Echo", "Cantarell-Light.otf")
SERIF = Word("Quiz", "LiberationSerif-Regular.ttf")
SCRIPT = Word("Love", "DancingScript-Regular.otf")
CHINESE = Word("龙年", "wqy-microhei.ttc")
SPECIMENS = {"heavy": HEAVY, "light": LIGHT, "serif": SERIF, "script": SCRIPT, "Chinese": CHINESE}

# Tesseract's English model is no judge of script or Chinese.
FEW = (HEAVY, LIGHT, SERIF, Word("BLAZE", "LiberationSerif-Bold.ttf"), Word("35 DAYS", "FreeSans.ttf"))
WORDS = (
    *FEW,
    Word("MIDNIGHT", "LiberationSans-Bold.ttf"),
    Word("Harvest", "LiberationSerif-Bold.ttf"),
    Word("Festival", SERIF.face),
    Word("19482760", "FreeSansBold.ttf"),
    Word("Autumn", LIGHT.face),
    Word("JACKPOT", HEAVY.face),
    Word("Quickly", "FreeSans.ttf"),
    Word("Voyage"),
    Word("RALLY 86", "LiberationSans-Bold.ttf"),
    Word("Kingdom", "FreeSansBold.ttf"),
    Word("Phoenix"),
)
FACES = tuple(dict.fromkeys(word.face for word in (*WORDS, *SPECIMENS.values())))
