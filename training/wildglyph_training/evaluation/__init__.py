"""Measures a finished style through the engine, on words and faces that training never saw. See docs/evaluation.md."""

from ..frames import difference
from .deformation import response
from .endurance import motion, rise
from .reading import legibility, read
from .run import evaluate
from .table import table
from .words import FACES

__all__ = ["FACES", "difference", "evaluate", "legibility", "motion", "read", "response", "rise", "table"]
