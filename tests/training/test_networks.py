import numpy as np
import pytest
import torch

from wildglyph.engine.devices import import_onnxruntime
from wildglyph_training.export import example_inputs, to_onnx
from wildglyph_training.networks import DetailNet, GlyphNet, PieceNet, PredictNet, ResBlock, TextureNet, UNet, turn_over
from wildglyph_training.recipe import Look

NETWORKS = {
    "glyph": lambda: GlyphNet((16, 24, 32)),
    "predict": PredictNet,
    "texture": lambda: TextureNet(Look(core=0.5, tip=0.2)),
    "warm texture": lambda: TextureNet(Look(core=0.5, tip=0.2, warm=True)),
    "defocused texture": lambda: TextureNet(Look(core=0.5, tip=0.2, softness=3, defocus=2)),
    "detail": DetailNet,
    "piece": lambda: PieceNet(3),
}


@pytest.mark.parametrize("name", NETWORKS)
def test_onnxruntime_agrees_with_pytorch_on_any_canvas(name):
    torch.manual_seed(0)
    network = NETWORKS[name]().requires_grad_(False)
    for weight in network.parameters():
        weight.copy_((weight + 0.02 * torch.randn_like(weight)).half())  # Files hold half precision.
    session = import_onnxruntime().InferenceSession(to_onnx(network), providers=["CPUExecutionProvider"])
    for size in ((16, 16), (48, 208), (144, 80)):
        inputs = example_inputs(network, *size)
        (result,) = session.run(None, {key: value.numpy() for key, value in inputs.items()})
        expected = network(**inputs).numpy()
        assert expected.std() > 0.01
        np.testing.assert_allclose(result, expected, atol=2e-4 * np.abs(expected).max())


@torch.no_grad()
def test_a_controllable_block_blends_two_branches_by_the_deformation():
    torch.manual_seed(0)
    block, features = ResBlock(8, controllable=True), torch.randn(1, 8, 9, 9)
    least, between, most = (block(features, torch.tensor(value)) for value in (0, 0.25, 1))
    assert not torch.allclose(least, most)
    torch.testing.assert_close(between, 0.75 * least + 0.25 * most)
    block.share()
    torch.testing.assert_close(block(features, torch.tensor(0)), most)


@torch.no_grad()
def test_a_network_that_is_turned_over_draws_upside_down():
    torch.manual_seed(0)
    network, planes = UNet(2, 1, (8,)), torch.randn(1, 2, 32, 32)
    network.head.weight.normal_()
    upright = network(planes)
    turn_over(network)
    torch.testing.assert_close(network(planes.flip(2)).flip(2), upright, atol=1e-3, rtol=0)
