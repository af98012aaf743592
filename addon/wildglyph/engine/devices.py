"""onnxruntime's devices: opening a network on each, or saying why it cannot be."""

import contextlib
import io
import os
from collections.abc import Iterator
from functools import cache
from typing import Any

from .errors import WildglyphError

NAMES = {"cuda": "CUDA", "webgpu": "WebGPU", "cpu": "the CPU"}  # In the order in which `auto` tries them.
DEVICES = ("auto", *NAMES)
_CUDA = "CUDAExecutionProvider"
_HIDDEN_DRIVERS = "VK_LOADER_DRIVERS_DISABLE"


class UnavailableError(Exception):
    """Its text is a clause that says why."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def open_session(model: bytes, device: str = "cpu", *, software: bool = False) -> Any:
    """`software` allows a WebGPU adapter that only imitates a GPU, and is far slower than the CPU."""
    onnxruntime = import_onnxruntime()
    options = onnxruntime.SessionOptions()
    # Several frames are worked on at once, and idle threads that spin would starve the others.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if cores() != os.cpu_count():
        options.intra_op_num_threads = cores()  # onnxruntime would count the cores that it may not use too.
    if device == "cuda":
        session = _on_cuda(model, options)
    elif device == "webgpu":
        session = _on_webgpu(model, options, software)
    else:
        session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    session.disable_fallback()  # A silent change of device would make a Runtime's `note` untrue.
    return session


def _on_cuda(model: bytes, options: Any) -> Any:
    onnxruntime = import_onnxruntime()
    if _CUDA not in onnxruntime.get_available_providers():
        raise UnavailableError("this build of onnxruntime has no CUDA support")
    # onnxruntime lists CUDA even when it cannot load it, then prints and falls back: trust only the session.
    with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(Exception):
        onnxruntime.preload_dlls()
        providers = [(_CUDA, {"cudnn_conv_algo_search": "HEURISTIC"}), "CPUExecutionProvider"]
        session = onnxruntime.InferenceSession(model, options, providers)
        if _CUDA in session.get_providers():
            return session
    raise UnavailableError("CUDA did not load (it needs an NVIDIA GPU, a driver for CUDA 13, and NVIDIA's libraries)")


def _on_webgpu(model: bytes, options: Any, software: bool) -> Any:
    onnxruntime = import_onnxruntime()
    adapters = [each for each in _adapters() if software or each.device.type == onnxruntime.OrtHardwareDeviceType.GPU]
    if not adapters:
        raise UnavailableError("WebGPU found no GPU")
    options.add_provider_for_devices(adapters[:1], {"powerPreference": "high-performance"})
    try:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.nullcontext() if software else _hardware_only():
            session = onnxruntime.InferenceSession(model, options, enable_fallback=False)
    except Exception as error:  # onnxruntime's errors share no narrower base.
        raise UnavailableError(f"WebGPU did not load, so check the graphics driver ({gist(error)})") from error
    if adapters[0].ep_name not in session.get_providers():
        raise UnavailableError("WebGPU did not load, so check the graphics driver")
    return session


@cache
def _adapters() -> list[Any]:
    onnxruntime = import_onnxruntime()
    try:
        import onnxruntime_ep_webgpu as plugin

        onnxruntime.register_execution_provider_library("webgpu", plugin.get_library_path())
    except Exception as error:
        raise UnavailableError(f"the WebGPU provider cannot be loaded ({gist(error)})") from error
    return [each for each in onnxruntime.get_ep_devices() if each.ep_name == plugin.get_ep_name()]


@contextlib.contextmanager
def _hardware_only() -> Iterator[None]:
    """A server's display chip counts as a GPU, and Vulkan would then run on Mesa's or Google's imitation of one."""
    before = os.environ.get(_HIDDEN_DRIVERS)
    os.environ[_HIDDEN_DRIVERS] = ",".join(filter(None, (before, "*lvp*", "*swiftshader*")))
    try:
        yield
    finally:
        del os.environ[_HIDDEN_DRIVERS]
        os.environ.update({_HIDDEN_DRIVERS: before} if before else {})


def gist(error: Exception) -> str:
    """onnxruntime's messages start with source files and signatures, and end with the cause."""
    text = " ".join(str(error).split()).rstrip(".")
    return text if len(text) <= 120 else f"…{text[-120:]}"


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
