import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from wildglyph.engine.alphabet import Model, read_samples
from wildglyph.engine.alphabet.frame import CHARACTERS, SIDE, SPAN, bones
from wildglyph.engine.alphabet.model import framed
from wildglyph.engine.devices import open_session
from wildglyph_training.alphabet.lesson import AlphabetLesson
from wildglyph_training.alphabet.network import AlphabetNet, Design
from wildglyph_training.alphabet.reader import scraps
from wildglyph_training.alphabet.run import kept_corpus
from wildglyph_training.alphabet.scores import nearest
from wildglyph_training.alphabet.ssim import ssim
from wildglyph_training.alphabet.varying import Variations
from wildglyph_training.cli import main
from wildglyph_training.muon import Muon

FOLDERS = {"lato": ("Lato-Black", "Lato-Light"), "mixed.collection": ("DancingScript-Bold", "Lato-Bold")}


@pytest.fixture(scope="module")
def root(desk, tmp_path_factory):
    root = tmp_path_factory.mktemp("alphabet")
    for folder, faces in FOLDERS.items():
        (root / "fonts" / folder).mkdir(parents=True)
        for face in faces:
            shutil.copy(desk.faces[face], root / "fonts" / folder)
    return root


@pytest.fixture(scope="module")
def corpus(root):
    return kept_corpus(root / "fonts", root / "alphabet")


def test_a_family_stays_on_one_side_of_the_split_wherever_its_files_are(corpus):
    black, light, script, bold = corpus.families.tolist()
    assert black == light == bold != script


def test_the_trainer_and_the_engine_frame_a_glyph_alike(corpus):
    letters = "AIgj.%"
    batch = Variations(corpus, torch.ones(4), 0).of(
        torch.tensor([[2]]), torch.tensor([list(map(CHARACTERS.index, letters))])
    )
    outlines = {each.character: each.outline for each in read_samples(corpus.paths[2]).letters}
    for letter, field in zip(letters, batch.fields[0].numpy(), strict=True):
        assert np.abs(framed(outlines[letter]) - field)[np.abs(field) < 2].mean() < 0.3, letter


def test_varied_glyphs_still_fill_their_frames(corpus):
    torch.manual_seed(0)
    ink = Variations(corpus, torch.ones(4)).batch(24, 12).fields > -0.2
    spans = torch.stack(
        [SIDE - rows.argmax(2) - rows.flip(2).argmax(2) for rows in (ink.any(2).int(), ink.any(3).int())]
    )
    assert (spans.amax(0) - SPAN).abs().float().mean() < 1.5
    assert spans.max() < SIDE


@pytest.mark.parametrize("without", ["nothing", "skeletons", "triplets"])
def test_both_streams_and_critics_learn_unless_they_are_ablated(corpus, without):
    torch.manual_seed(0)
    design = Design(len(CHARACTERS))
    network = AlphabetNet(design if without == "nothing" else replace(design, **{without: False}))
    lesson = AlphabetLesson(network, Variations(corpus, torch.ones(4)), 1)
    losses = lesson.losses()
    (losses.generator["rebuild"] + losses.critic).backward()
    assert (network.bone.weight.grad is None) == (without == "skeletons")
    assert (network.sides.weight.grad is None) == (without == "triplets")
    assert all(layer.weight.grad.any() for critic in lesson.critic for layer in (critic.local, critic.whole))


def test_the_command_trains_a_model_that_the_engine_runs_as_pytorch_does(root, corpus):
    options = ["--out", str(root / "own.onnx"), "--work", str(root), "--steps=2", "--batch=1", "--device=cpu"]
    assert main(["alphabet", str(root / "fonts"), *options]) == 0
    network, model = AlphabetNet(Design(len(CHARACTERS))).requires_grad_(False), Model(root / "own.onnx")
    network.load_state_dict(load_file(next(root.glob("alphabet/*.safetensors"))))
    for count in (1, 26):
        batch = Variations(corpus, torch.ones(4)).batch(1, count)
        fields, given = batch.fields[0].numpy(), "".join(CHARACTERS[each] for each in batch.letters[0])
        drawn, measures = model.draw(given, fields, batch.measures[0].numpy(), True, "ABCDEFG")
        inputs = batch.fields, torch.from_numpy(bones(fields))[None], batch.letters, batch.measures, torch.ones(1, 1)
        expected = network(*inputs, torch.arange(7)[None])
        assert np.abs(drawn - expected[0][0].numpy()).mean() < 0.05 * drawn.std()
        assert np.allclose(measures, expected[1][0], atol=0.01)


def test_the_command_trains_a_reader(root, corpus):
    assert len(corpus.paths) == 4
    options = ["--reader", "--out", str(root / "reader.onnx"), "--work", str(root), "--steps=40"]
    assert main(["alphabet", str(root / "fonts"), *options]) == 0
    glances, answers = scraps(Variations(corpus, torch.ones(4)), 200)
    (beliefs,) = open_session((root / "reader.onnx").read_bytes()).run(None, {"glances": glances.numpy()})
    assert (beliefs.argmax(1) == answers.numpy()).mean() > 0.4


def test_muon_learns_and_resumes_exactly():
    def run(broken_at):
        torch.manual_seed(0)
        layer, inputs = torch.nn.Conv2d(4, 4, 3, padding=1), torch.randn(8, 4, 8, 8)
        optimiser = Muon(layer, torch.tensor(0.03))
        for step in range(60):
            if step == broken_at:
                state, optimiser = optimiser.state_dict(), Muon(layer, torch.tensor(0.03))
                optimiser.load_state_dict(state)
            optimiser.zero_grad()
            (loss := (layer(inputs) - inputs).square().mean()).backward()
            optimiser.step()
        return loss.item()

    assert run(None) == run(30) < 0.02


def test_ssim_is_its_definition_and_retrieval_looks_only_at_the_observed():
    torch.manual_seed(0)
    one, other = torch.rand(2, 1, 7, 7, 7)
    (first, product), (_, second) = np.cov(one.flatten(), other.flatten())
    a, b = 1 - one.mean(), 1 - other.mean()
    expected = (2 * a * b + 1e-4) * (2 * product + 9e-4) / ((a * a + b * b + 1e-4) * (first + second + 9e-4))
    assert ssim(one, other, 3).item() == pytest.approx(float(expected), abs=1e-4)

    library = torch.randint(256, (3, 26, 8, 8), dtype=torch.uint8)
    real = torch.cat([library[2:, :2], library[:1, 2:]], 1) / 255
    assert nearest(library, real, torch.arange(26)[None] < 2).equal(library[2:] / 255)
