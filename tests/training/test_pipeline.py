import dataclasses

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file
from torch.utils._python_dispatch import TorchDispatchMode

from wildglyph.engine import Renderer, Shape, Shot, Style, WildglyphError
from wildglyph_training import loop, overseer, pipeline
from wildglyph_training.cli import main
from wildglyph_training.export import load_weights
from wildglyph_training.networks import TextureNet
from wildglyph_training.recipe import Recipe

CPU = torch.device("cpu")


class Recordable(TorchDispatchMode):
    """Fails on what a CUDA graph cannot hold: reading a value, a shape that depends on one, or data from the host."""

    def __torch_dispatch__(self, function, _types, arguments=(), options=None):
        assert not any(name in str(function) for name in ("_local_scalar_dense", "nonzero", "lift_fresh")), function
        return function(*arguments, **(options or {}))


@pytest.mark.parametrize("source", ["clip", "photo"])
def test_a_tiny_style_trains_exports_and_renders(workshop, tmp_path, source, monkeypatch):
    advance = loop._Trainer.advance

    def watched(trainer):
        if not trainer._optimisers[0].state:  # Adam's first step is never recorded.
            return advance(trainer)
        with Recordable():
            return advance(trainer)

    monkeypatch.setattr(loop._Trainer, "advance", watched)
    out = tmp_path / "new folder" / "tiny.wgstyle"
    command = ["recipe", workshop / f"{source}.toml", "--footage", workshop, "--out", out, "--work", tmp_path]
    command = [str(part) for part in (*command, "--features", workshop / "vgg.safetensors", "--device", "cpu")]
    assert main(command) == 0

    style = Style.open(out)
    assert style.card.source == source
    assert style.card.training["networks"]["glyph"]["steps"] == "4"
    assert all(Image.open(tmp_path / source / f"{name}.png").getbbox() for name in style.networks)
    renderer = Renderer(Shot(shape=Shape.from_text("T"), style=str(out), size=(500, 500), deformation=(1, 1)), "cpu")
    first, second = renderer.frame(1), renderer.frame(2)
    assert first[250, 250, 3] > 100
    assert not first[:, :20].any()
    assert (first != second).any()

    monkeypatch.setattr(pipeline, "fit", lambda *_: pytest.fail("A finished network was trained again."))
    assert main(command) == 0
    assert Style.open(out).networks == style.networks


@pytest.mark.parametrize(("stage", "laying"), [("glyph", False), ("predict", True)])
def test_a_resumed_run_equals_an_unbroken_one(workshop, paths, monkeypatch, stage, laying):
    recipe = Recipe.load(workshop / "clip.toml")
    recipe = dataclasses.replace(recipe, laying=recipe.laying if laying else None)
    store = loop._Trainer.store

    def train(work, last_step):
        def store_then_stop(trainer, path, done):
            store(trainer, path, done)
            if path.name.startswith(stage) and done.step == last_step:
                raise KeyboardInterrupt

        def fit_then_stop(*arguments):
            loop.fit(*arguments)
            if arguments[4].name.startswith(stage):
                raise KeyboardInterrupt

        monkeypatch.setattr(loop._Trainer, "store", store_then_stop)
        monkeypatch.setattr(pipeline, "fit", fit_then_stop)
        with pytest.raises(KeyboardInterrupt):
            pipeline.build_style(recipe, dataclasses.replace(paths, work=paths.work / work), CPU)
        return [load_file(file) for file in (paths.work / work).glob(f"{stage}-*.safetensors")]

    monkeypatch.setattr(overseer, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(overseer, "save_sheet", lambda *_: None)
    monkeypatch.setattr(pipeline.GlyphLesson, "preview", lambda *_: [])
    (unbroken,) = train("unbroken", None)
    assert not train("resumed", 2)
    (resumed,) = train("resumed", None)
    for name, weight in unbroken.items():
        np.testing.assert_array_equal(resumed[name], weight)


@pytest.mark.parametrize("loss", [float("nan"), 50.0])
def test_a_run_that_collapses_says_so_and_leaves_no_weights(tmp_path, loss):
    class Doomed(loop.Lesson):
        def losses(self):
            return loop.Losses({"rebuild": self.generator(torch.zeros(1)).sum() + loss})

    with pytest.raises(WildglyphError, match="texture network diverged"):
        loop.fit(Doomed(torch.nn.Linear(1, 1)), 5, 0, CPU, tmp_path / "texture-0.safetensors")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("photo.png", "lost.png", "lost.png"),
        ("[255, 255, 255]", "[0, 0, 0]", "No subject"),
        ("radius", "raduis", "raduis"),
        ("texture = 2, ", "", "needs steps"),
        ("pieces = [0]", "pieces = [0, 1]", "marks 1 pieces"),
        ("spacing = 30", "spacing = 0", "out of range"),
        ("[[96, 96, 96, 50]]", "[[20, 20, 20, 10]]", "no subject at the mark"),
        ("[[96, 96, 96, 50]]", "[[96, 96]]", "needs a centre"),
        ("solid = true", "solid = true\nkey = [1, 2]", "key"),
    ],
)
def test_a_faulty_recipe_is_refused_by_name(workshop, paths, tmp_path, old, new, cause):
    recipe = tmp_path / "faulty.toml"
    recipe.write_text((workshop / "photo.toml").read_text().replace(old, new))
    with pytest.raises(WildglyphError, match=cause):
        pipeline.build_style(Recipe.load(recipe), paths, CPU)


def test_training_can_start_from_a_style_of_the_same_kind(workshop, paths):
    recipe = Recipe.load(workshop / "photo.toml")
    with pytest.raises(WildglyphError, match="which is a clip style"):
        pipeline.build_style(dataclasses.replace(recipe, start="fire"), paths, CPU)
    pipeline.build_style(dataclasses.replace(recipe, start="maple"), paths, CPU)
    ours, theirs = (TextureNet(recipe.look, (16, 32, 48, 48)) for _ in range(2))
    for network, style in ((ours, paths.out), (theirs, "maple")):
        load_weights(network, Style.open(style).networks["texture"])
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), atol=0.005, rtol=0)
