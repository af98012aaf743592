"""The public models that the trainer downloads on first use."""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from wildglyph.engine import WildglyphError


class Hub:
    def __init__(self, say: Callable[[str], None] = partial(print, file=sys.stderr)) -> None:  # noqa: B008
        self._say = say
        self.seconds = 0.0  # Spent on downloads.

    def fetch(self, model: str, megabytes: int = 0, file: str = "model.safetensors") -> Path:
        """A file that is already here is used without asking the hub. A download with a size is announced."""
        if isinstance(path := try_to_load_from_cache(model, file), str):
            return Path(path)
        if megabytes:
            self._say(f"Downloading {model} from huggingface.co ({megabytes} MB, once).")
        began = time.monotonic()
        try:
            return Path(hf_hub_download(model, file))
        except OSError as error:
            raise WildglyphError(f"{model} cannot be downloaded from huggingface.co. Check the connection.") from error
        finally:
            self.seconds += time.monotonic() - began
