"""Whole runs of `wildglyph-train style`, of a few steps each."""

import itertools
import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors import safe_open
from safetensors.torch import load_file

from wildglyph.engine import Renderer, Shape, Shot, Style
from wildglyph_training import glyph, loop
from wildglyph_training.cli import main
from wildglyph_training.overseer import Overseer
from wildglyph_training.own import budget, drafting, run

CPU = torch.device("cpu")


@pytest.fixture
def beans(tmp_path):
    y, x = np.mgrid[:120, :240]
    inside = np.any([np.hypot(x - at, (y - 60) / 1.2) < 28 for at in (40, 120, 200)], 0)
    path = tmp_path / "blue beans [1].png"
    Image.fromarray(np.uint8(inside[..., None] * (30, 60, 220, 255))).save(path)
    return path


@pytest.fixture
def learn(workshop, tmp_path, monkeypatch, capsys):
    """Gives the exit status, and the events or else the error."""
    monkeypatch.setattr(drafting, "_STEPS", dict.fromkeys(drafting._STEPS, 2) | {"piece": 30})
    monkeypatch.setattr(run, "_words", lambda _: 1)

    def command(reference, *options):
        words = [reference, "--out", tmp_path / "mine.wgstyle", "--features", workshop / "vgg.safetensors", *options]
        status = main(["style", "--json", "--device=cpu", *map(str, words)])
        out, err = capsys.readouterr()
        return status, err if status else [json.loads(line) for line in out.splitlines()]

    return command


def draw(style):
    return Renderer(Shot(shape=Shape.from_text("T"), style=str(style), size=(200, 200)), "cpu").frame(1)


def test_a_stopped_run_leaves_a_style_and_the_same_command_finishes_it(learn, beans, tmp_path, monkeypatch):
    out, stepped, steps = tmp_path / "mine.wgstyle", budget.Budget.stepped, []

    def stop_once(overseer, progress, *rest):
        stepped(overseer, progress, *rest)
        steps.append(progress.step)
        if len(steps) == 25:
            signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(budget.Budget, "stepped", stop_once)
    monkeypatch.setattr(budget.Budget, "due", lambda *_: len(steps) == 20)
    monkeypatch.setattr(budget, "_THINGS", {"piece": 0.6, "texture": 0.4})
    status, events = learn(beans)
    assert status == 0
    assert events[0]["event"] == "matte"
    assert "3 pieces" in events[0]["text"]
    assert "Stopped" in events[-1]["text"]
    assert all(Image.open(event["picture"]).getbbox() for event in events if "picture" in event)
    frame = draw(out)
    red, _, blue = frame[frame[..., 3] > 200, :3].mean(0)
    assert blue > 1.5 * red  # Its networks start from red and pink styles.

    status, events = learn(beans)
    card = Style.open(out).card
    assert (status, steps[25], card.name, card.source) == (0, 22, "mine", "photo")
    assert {name: record["steps"] for name, record in card.training["networks"].items()} == {
        "piece": "30",
        "texture": "2",
    }
    assert str(tmp_path) not in json.dumps(card.training)

    finished, count = out.read_bytes(), len(steps)
    assert "already trained" in learn(beans)[1][-1]["text"]
    assert (out.read_bytes(), len(steps)) == (finished, count)


def test_a_falling_clip_gives_a_style_that_falls(learn, tmp_path, monkeypatch):
    y, x = np.mgrid[-96:96, -64:64]
    inks = [np.clip(3 - 3 * np.hypot(x / (16 + 5 * np.sin((y - 4 * at) / 7)), y / 70), 0, 1) for at in range(9)]
    frames = [Image.fromarray(np.uint8(ink[..., None] * (40, 140, 255))) for ink in inks]
    frames[0].save(tmp_path / "clip.png", save_all=True, append_images=frames[1:], duration=40)
    monkeypatch.setitem(drafting._STEPS, "piece", 2)
    monkeypatch.setattr(budget.Budget, "saved", lambda *_: None)
    monkeypatch.setattr(glyph, "PRE_ROLL", 1)
    monkeypatch.setattr(run, "save_preview", lambda *_: signal.raise_signal(signal.SIGINT))  # Too late to matter.
    assert learn(tmp_path / "clip.png", "--name", "Ça brûle")[1][-1]["text"].startswith("Wrote")
    card = Style.open(tmp_path / "mine.wgstyle").card
    assert (card.name, card.source, card.luminous) == ("Ça brûle", "clip", True)
    assert card.flow.rise < -50
    assert "predict" in card.training["networks"]
    assert draw(tmp_path / "mine.wgstyle")[100, 100, 3] > 50


def test_the_matte_can_be_seen_without_training(learn, beans, tmp_path):
    status, events = learn(beans, "--matte-only")
    assert (status, [event["event"] for event in events]) == (0, ["matte", "done"])
    assert Image.open(Path(events[0]["picture"]).with_name("matte.png")).size == (240, 120)
    assert not (tmp_path / "mine.wgstyle").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--minutes=nan"], "minutes"),
        (["--minutes=0"], "minutes"),
        (["--crop=1,2,3"], "--crop"),
        (["--trim=1"], "--trim"),
    ],
)
def test_nonsense_is_refused_in_one_line(learn, beans, options, cause):
    status, error = learn(beans, *options)
    assert (status, error.count("\n")) == (1, 1)
    assert cause in error


def test_a_file_from_elsewhere_is_never_replaced(learn, beans, tmp_path):
    theirs = Style.open("maple").path.read_bytes()
    (tmp_path / "mine.wgstyle").write_bytes(theirs)
    assert "already exists" in learn(beans)[1]
    assert (tmp_path / "mine.wgstyle").read_bytes() == theirs


def test_closing_the_pipe_on_stdin_interrupts():
    code = (
        "import time, wildglyph_training.own.stopping as s\nwith s.stoppable(True): [time.sleep(0.1) for _ in 'x' * 99]"
    )
    ended = subprocess.run([sys.executable, "-c", code], input=b"", capture_output=True, check=False)
    assert b"KeyboardInterrupt" in ended.stderr


class Line(loop.Lesson):
    learning_rate = 0.05

    def __init__(self, healthy_steps):
        super().__init__(torch.nn.Linear(1, 1))
        self.left = healthy_steps

    def losses(self):
        self.left -= 1
        error = (self.generator(torch.ones(1)).float() - 2).abs().sum()
        return loop.Losses({"rebuild": error * (1 if self.left >= 0 else torch.nan)})

    def preview(self, _):
        return [torch.zeros(1, 1, 2, 2)]


@pytest.mark.parametrize("seconds", [0, 10, 45])
def test_a_network_keeps_to_its_time_by_the_clock_it_is_given(tmp_path, monkeypatch, seconds):
    shares, ticks = [], itertools.count()

    class Timed(Overseer):
        def begin(self, *_):
            return seconds

        def stepped(self, progress, *_):
            shares.append(progress.share)

    monkeypatch.setattr(loop, "time", type("Clock", (), {"monotonic": ticks.__next__}))
    loop.fit(Line(1000), 1000, 0, CPU, tmp_path / "line-0.safetensors", Timed())
    assert shares == pytest.approx(np.linspace(0, 1, max(1, seconds) + 1)[1:])


def test_a_network_that_diverges_keeps_its_best_state(tmp_path):
    said, lesson = [], Line(150)

    class Forgiving(Overseer):
        def diverged(self, name, step):
            said.append((name, step))

    loop.fit(lesson, 200, 0, CPU, tmp_path / "line-0.safetensors", Forgiving())
    weights = load_file(tmp_path / "line-0.safetensors")
    assert said == [("line", 181)]
    assert float(weights["weight"] + weights["bias"]) == pytest.approx(2, abs=0.2)


@pytest.mark.parametrize("steps", [1, 20])
def test_a_spike_that_passes_is_no_divergence(tmp_path, steps):
    class Spiky(Line):
        def losses(self):
            return loop.Losses(super().losses().generator | {"range": torch.tensor(500.0 * (self.left % 100 < steps))})

    loop.fit(Spiky(250), 200, 0, CPU, tmp_path / "line-0.safetensors")
    with safe_open(tmp_path / "line-0.safetensors", "pt") as file:
        assert file.metadata()["steps"] == "200"
