from pathlib import Path

import pytest
import torch
from PIL import Image, ImageDraw
from safetensors.torch import load_file

from wildglyph.engine.noise import Flow
from wildglyph_training.cli import main
from wildglyph_training.cutting import cut_pieces
from wildglyph_training.features import Features
from wildglyph_training.footage import read_footage
from wildglyph_training.glyph import GlyphLesson, legibility_loss
from wildglyph_training.laying import Drips
from wildglyph_training.lettering import lettering
from wildglyph_training.networks import GlyphNet, SketchNet
from wildglyph_training.noises import NoiseBank
from wildglyph_training.planes import coarsen
from wildglyph_training.recipe import Cut, Laying, Recipe, Source
from wildglyph_training.sketch import LEVELS, sketch, smooth
from wildglyph_training.studio import Studio

CPU = torch.device("cpu")
SKETCH = Path(__file__).parents[2] / "models" / "sketch.safetensors"


@pytest.fixture(scope="module")
def sketcher():
    network = SketchNet()
    network.load_state_dict(load_file(SKETCH))
    return network


@pytest.fixture(scope="module", params=["clip", "photo"])
def material(request, workshop):
    return Studio(Recipe.load(workshop / f"{request.param}.toml"), workshop, SKETCH, CPU).material


def test_the_sketch_module_restores_type_better_than_a_threshold(sketcher):
    words = coarsen((lettering(2, seed=99) + 0.5).clamp(0, 1))
    for word in words[:, None]:
        learned, plain = sketch(sketcher, word, 0.75), (smooth(word, 0.75) > 0.5).float()
        assert (learned - word).abs().mean() < 0.6 * (plain - word).abs().mean()


def test_frame_fusion_takes_out_a_sway_at_high_deformation_only(sketcher):
    bar = torch.zeros(1, 64, 64)
    bar[:, 10:54, 24:40] = 1
    clip = torch.stack([bar.roll(4 * (-1) ** frame, 2) for frame in range(20)])
    kept, fused = (sketch(sketcher, clip, level)[8:12].diff(dim=0).abs().mean() for level in (0.05, 1))
    assert fused < 0.2 * kept


def test_the_sketch_command_trains(tmp_path):
    out = tmp_path / "sketch.safetensors"
    assert main(["sketch", "--out", str(out), "--steps", "2", "--lettering", "1", "--work", str(tmp_path)]) == 0
    assert load_file(out).keys() == load_file(SKETCH).keys()


def test_laid_pieces_stray_further_with_deformation_and_keep_the_trunk(material):
    shape, structure = material.examples.bank[0, :, 0], material.examples.bank[0, :, -1]
    strayed = ((shape > 0) != (structure > 0)).sum((1, 2))
    assert 0 < strayed[0] < strayed[3] < strayed[-1]
    assert (structure[shape > 15] > 0).all()


def test_the_schedule_has_the_papers_three_stages(material, workshop):
    lesson = GlyphLesson(GlyphNet((8, 8, 8)), material, Features(workshop / "vgg.safetensors", CPU), 8)
    stages = []
    for step in range(100):
        lesson.schedule(step / 100)
        stages.append(tuple(lesson.levels.unique().tolist()))
    assert list(dict.fromkeys(stages)) == [(7,), (0, 7), tuple(range(len(LEVELS)))]


def test_the_legibility_loss_spares_the_outline_but_not_a_filled_canvas(material):
    text = material.text.draw(8, torch.tensor([3]))
    assert legibility_loss(text.shape + 2, text, 20) < 0.01 < 1 < legibility_loss(text.shape * 0 + 5, text, 20)


def test_noise_that_describes_a_signal_is_heeded_by_it_and_fresh_noise_is_not():
    torch.manual_seed(0)
    bank = NoiseBank(Flow(), 1, 2, None, CPU)
    signal, mask = bank.fresh(8, 128).sum(1, keepdim=True), torch.ones(8, 1, 128, 128)
    described, goals = bank.describing(signal, mask), (0.5,) * 4
    assert described.std((0, 2, 3)).tolist() == pytest.approx([1] * 4, abs=0.15)
    assert bank.heeding(signal, mask, described, goals) == 0
    assert bank.heeding(signal, mask, bank.fresh(8, 128), goals) > 1


def test_a_cut_out_keeps_none_of_its_ground(workshop, tmp_path):
    Image.open(workshop / "photo.png").reduce(3).save(tmp_path / "soft.png")
    (cut,) = read_footage(Source(path="soft.png", ground=(255, 255, 255)), tmp_path)
    edge = (cut[3] > 0.1) & (cut[3] < 0.9)
    assert edge.any()
    assert (cut[1] / cut[3])[edge].mean() < 0.25  # The leaf's green is 0.12, the ground's 1.


def test_a_solid_piece_is_cut_upright_and_free_of_its_neighbour(tmp_path):
    photo = Image.new("RGB", (300, 200), "white")
    draw = ImageDraw.Draw(photo)
    draw.polygon([(60, 70), (60, 130), (180, 100)], "red")  # It points to the right.
    draw.ellipse((60, 135, 130, 199), "blue")
    draw.line((80, 120, 90, 150), "blue", 3)
    photo.save(tmp_path / "two.png")
    (piece,) = cut_pieces(
        Cut(path="two.png", ground=(255, 255, 255), solid=True, marks=((100, 100, 182, 100),)), tmp_path
    )
    widths = (piece[3] > 0.5).sum(1)
    assert 0 < widths[40] < widths[170] / 3
    assert piece[2].sum() < 0.03 * piece[0].sum()


def test_drips_fall_further_with_deformation():
    torch.manual_seed(0)
    y, x = torch.meshgrid(torch.arange(90.0), torch.arange(40.0) - 20, indexing="ij")
    clip = torch.stack([9 - 2 * torch.hypot(x, (y - 2 * frame) % 20 - 10) for frame in range(12)])
    (word,) = lettering(1, 0)[0]
    bottom = coarsen(word[None])[0].gt(0).nonzero()[:, 0].max()
    calm, wild = (
        Drips(clip, Laying(spacing=40, reach=70)).lay(word, level)[:, bottom + 12 :] > 0 for level in (0.125, 1)
    )
    assert 3 * calm.sum() < wild.sum()
