"""Runs a style's networks, on the first device that really works."""

from contextlib import nullcontext
from threading import Lock
from typing import Any

import numpy as np

from .devices import DEVICES, NAMES, UnavailableError, gist, open_session
from .errors import WildglyphError
from .fields import Field
from .style import Style

_GPU = Lock()  # Threads take turns on it: WebGPU's sessions share one queue.
_ASTRAY = 0.05  # The share by which a GPU's picture may differ from the CPU's. TF32 costs about 0.01.


class Runtime:
    """One session for each of a style's networks. With `auto`, a GPU that fails hands over to the CPU."""

    def __init__(self, style: Style, device: str = "auto") -> None:
        if device not in DEVICES:
            raise WildglyphError(f"Unknown device {device!r}. Choose from {', '.join(DEVICES)}.")
        self.style, self._free = style, device == "auto"
        self._obstacles: list[str] = []
        for each in NAMES if self._free else [device]:
            try:
                self._open(each)
                break
            except UnavailableError as obstacle:
                if not self._free:
                    raise WildglyphError(f"{NAMES[each]} is not available: {obstacle}.") from obstacle
                self._obstacles.append(str(obstacle))

    @property
    def note(self) -> str:
        """Which device runs, and why not a faster one."""
        return f"Running on {NAMES[self.device]}{': ' * bool(self._obstacles)}{'; '.join(self._obstacles)}."

    def run(self, network: str, **inputs: Field | float) -> Field:
        """Planes go in and come out as (channels, height, width); a float is a scalar input such as the deformation."""
        feed = {
            name: np.ascontiguousarray(value, np.float32).reshape(1, *(np.shape(value) or (1, 1, 1)))
            for name, value in inputs.items()
        }
        with nullcontext() if self.device == "cpu" else _GPU:
            while True:
                try:
                    result: Field = self._sessions[network].run(None, feed)[0][0]
                    return result
                except Exception as error:  # onnxruntime's errors share no narrower base.
                    if self.device == "cpu" or not self._free:
                        raise WildglyphError(f"The {network} network of {self.style.path} failed: {error}") from error
                    self._obstacles = [f"{NAMES[self.device]} failed part of the way through ({gist(error)})"]
                    self._open("cpu")

    def _open(self, device: str) -> None:
        try:
            networks = self.style.networks.items()
            sessions = {name: open_session(model, device, software=not self._free) for name, model in networks}
        except (UnavailableError, WildglyphError):
            raise
        except Exception as error:
            raise WildglyphError(f"The style {self.style.path} is damaged: {error}") from error
        if device != "cpu":
            _try_out(sessions["texture"], self.style.networks["texture"], NAMES[device])
        self._sessions, self.device = sessions, device


def _try_out(session: Any, model: bytes, name: str) -> None:
    """A driver may load and still not work, or give nonsense."""
    chance = np.random.default_rng(0)
    feed = {
        each.name: chance.random([side if isinstance(side, int) else 32 for side in each.shape], np.float32)
        for each in session.get_inputs()
    }
    try:
        found, expected = (each.run(None, feed)[0] for each in (session, open_session(model)))
    except Exception as error:
        raise UnavailableError(f"{name} loads but fails, so check the graphics driver ({gist(error)})") from error
    if not np.abs(found - expected).mean() <= _ASTRAY * np.abs(expected).mean() + 1e-3:
        raise UnavailableError(f"{name} gives wrong pictures, so check the graphics driver")
