import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from wildglyph import worker
from wildglyph.engine import Renderer, Shape, Shot, WildglyphError, runtime
from wildglyph.engine.devices import open_session

SHOT = Shot(shape=Shape.from_text("7"), style="fire", size=(96, 96), deformation=(0.6,) * 3)


@pytest.fixture
def on_lavapipe(pytestconfig):
    """Runs the command where Vulkan has only a software driver, which WebGPU is allowed to list."""
    prefix = pytestconfig.rootpath / ".venv-vulkan"
    if not (driver := next(prefix.glob("share/vulkan/icd.d/lvp*.json"), None)):
        pytest.skip("tools/install-vulkan needs Linux and micromamba")
    variables = {
        "ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER": "1",
        "VK_DRIVER_FILES": str(driver),
        "LD_LIBRARY_PATH": str(prefix / "lib"),
    }

    def run(*arguments, **more):
        command = [sys.executable, "-m", "wildglyph.cli", *map(str, arguments)]
        return subprocess.run(command, env=os.environ | variables | more, capture_output=True, text=True, check=False)

    return run


def test_webgpu_draws_what_the_cpu_does_and_auto_passes_software_by(on_lavapipe, tmp_path):
    pictures = {}
    for device, said in (("webgpu", "Running on WebGPU."), ("auto", "WebGPU found no GPU")):
        done = on_lavapipe(
            "render", "I", "--style=maple", "--size=256x256", "--height=250", "--device", device, "--out", tmp_path
        )
        assert said in done.stdout, done.stderr
        pixels = np.asarray(Image.open(tmp_path / "0001.png"), float)
        pictures[device] = pixels * pixels[..., 3:] / 255
    assert pictures["auto"].mean() > 10
    assert np.abs(pictures["webgpu"] - pictures["auto"]).mean() < 0.1


def test_doctor_says_why_a_driver_does_not_work(on_lavapipe):
    done = on_lavapipe("doctor", VK_LOADER_DRIVERS_DISABLE="*lvp*")
    assert done.returncode == 0
    assert "ms on the CPU" in done.stdout
    assert "WebGPU is not available: WebGPU did not load, so check the graphics driver" in done.stdout


class Faulty:
    """A real session on the CPU, with the faults that only a GPU has."""

    def __init__(self, model, fault):
        self._session, self._fault = open_session(model), fault
        self.get_inputs = self._session.get_inputs

    def run(self, names, feed):
        return [self._fault(each) for each in self._session.run(names, feed)]


@pytest.fixture
def gpu_with(monkeypatch):
    def fit(fault):
        def opened(model, device="cpu", **options):
            return Faulty(model, fault) if device == "cuda" else open_session(model, device, **options)

        monkeypatch.setattr(runtime, "open_session", opened)

    return fit


def out_of_memory_after(calls):
    left = iter(range(calls))

    def fault(result):
        if next(left, None) is None:
            raise RuntimeError("Failed to allocate memory")
        return result

    return fault


@pytest.mark.parametrize("fault", [np.zeros_like, lambda result: result * np.nan])
def test_a_gpu_that_gives_nonsense_is_not_used(gpu_with, fault):
    gpu_with(fault)
    assert "CUDA gives wrong pictures" in Renderer(SHOT).device_note
    with pytest.raises(WildglyphError, match="wrong pictures"):
        Renderer(SHOT, "cuda")


def test_a_bake_whose_gpu_runs_out_of_memory_is_made_again_on_the_cpu(gpu_with, tmp_path):
    gpu_with(out_of_memory_after(45))
    news, job = [], {"folder": str(tmp_path), "format": "png", "matte": False, "old_folder": "", "old_frames": {}}
    worker.bake(SHOT, job | {"device": "auto"}, lambda **each: news.append(each))
    first, second = (each for each in news if "device" in each)
    assert first["device"] == "Running on CUDA."
    assert "on the CPU: CUDA failed part of the way through (Failed to allocate memory)" in second["device"]
    assert not set(first["fingerprints"]) & set(second["fingerprints"])
    assert news[-1] == {"written": 3}
    assert (np.asarray(Image.open(tmp_path / "0003.png"))[..., 3] == Renderer(SHOT, "cpu").frame(3)[..., 3]).all()

    gpu_with(out_of_memory_after(45))
    with pytest.raises(WildglyphError, match="allocate memory"):
        Renderer(SHOT, "cuda").frame(3)
