"""Runs a style's networks in onnxruntime, on the device that really loads."""

import contextlib
import io
import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from .errors import WildglyphError
from .fields import Field
from .style import Style

DEVICES = ("auto", "cuda", "cpu")
_CUDA = "CUDAExecutionProvider"
_CPU = "CPUExecutionProvider"


class Runtime:
    """One session for each of a style's networks. `note` says which device runs them, and why."""

    def __init__(self, style: Style, device: str = "auto") -> None:
        if device not in DEVICES:
            raise WildglyphError(f"Unknown device {device!r}. Choose from {', '.join(DEVICES)}.")
        self._ort = import_onnxruntime()
        self.style = style
        self._sessions: dict[str, Any] = {}
        self.note = "Running on the CPU."
        if device != "cpu":
            obstacle = self._open_on_cuda()
            if not obstacle:
                self.note = "Running on CUDA."
                return
            if device == "cuda":
                raise WildglyphError(f"CUDA is not available: {obstacle}.")
            self.note = f"Running on the CPU: {obstacle}."
        try:
            self._sessions = {name: open_session(model) for name, model in style.networks.items()}
        except Exception as error:  # onnxruntime's errors share no narrower base.
            raise WildglyphError(f"The style {style.path} is damaged: {error}") from error

    def run(self, network: str, **inputs: Field | float) -> Field:
        """Planes go in and come out as (channels, height, width); a float is a scalar input such as the deformation."""
        feed = {
            name: np.ascontiguousarray(value, np.float32).reshape(1, *(np.shape(value) or (1, 1, 1)))
            for name, value in inputs.items()
        }
        try:
            result: Field = self._sessions[network].run(None, feed)[0][0]
        except Exception as error:
            raise WildglyphError(f"The {network} network of {self.style.path} failed: {error}") from error
        return result

    def _open_on_cuda(self) -> str | None:
        """Open every session on the GPU, or return what stands in the way."""
        if _CUDA not in self._ort.get_available_providers():
            return "this build of onnxruntime has no CUDA support"
        # onnxruntime lists CUDA even when it cannot load it, then prints and falls back: trust only the session.
        with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(Exception):
            self._ort.preload_dlls()
            providers = [(_CUDA, {"cudnn_conv_algo_search": "HEURISTIC"}), _CPU]
            for name, model in self.style.networks.items():
                self._sessions[name] = open_session(model, providers)
                if _CUDA not in self._sessions[name].get_providers():
                    break
            else:
                return None
        return "CUDA did not load (it needs an NVIDIA GPU, a driver for CUDA 13, and NVIDIA's libraries)"


def open_session(model: bytes, providers: Sequence[Any] = (_CPU,)) -> Any:
    onnxruntime = import_onnxruntime()
    options = onnxruntime.SessionOptions()
    # Sessions take turns, and idle threads that spin would starve the next one and the PNG encoder.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    if hasattr(os, "sched_getaffinity") and len(cores := os.sched_getaffinity(0)) != os.cpu_count():
        options.intra_op_num_threads = len(cores)  # onnxruntime would count the cores that it may not use too.
    session = onnxruntime.InferenceSession(model, options, providers)
    session.disable_fallback()  # A silent change of device would make a Runtime's `note` untrue.
    return session


def import_onnxruntime() -> Any:
    """onnxruntime, with its telemetry and its logging off."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read once, at import.
    try:
        import onnxruntime
    except ImportError as error:
        raise WildglyphError(f"onnxruntime cannot be loaded ({error}). Install Wildglyph again.") from error
    onnxruntime.disable_telemetry_events()
    onnxruntime.set_default_logger_severity(4)
    return onnxruntime
