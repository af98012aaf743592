"""A whole font from a few letters: `complete_font(read_samples(path), out)`."""

from .complete import Completed, complete_font
from .model import Model
from .samples import Sample, Samples
from .sources import read_samples

__all__ = ["Completed", "Model", "Sample", "Samples", "complete_font", "read_samples"]
