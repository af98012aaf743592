"""Writes trained networks as a style file."""

import copy
import dataclasses
import inspect
import io
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from PIL import Image
from torch import Tensor, nn

from wildglyph.engine import Card, Renderer, Shape, Shot, Style
from wildglyph.engine.fields import HISTORY
from wildglyph.engine.noise import CELLS
from wildglyph.engine.pieces import CODE_SIDE

from .networks import PieceNet

_CHANNELS = {"shape": 1, "structure": 1, "history": HISTORY, "noise": len(CELLS), "picture": 4}  # Others are scalars.
_HALF = ".16"  # Ends the name of a weight as it is stored.


def example_inputs(network: nn.Module, height: int, width: int) -> dict[str, Tensor]:
    parameters = inspect.signature(network.forward).parameters.values()
    names = [parameter.name for parameter in parameters if parameter.kind is parameter.POSITIONAL_OR_KEYWORD]
    if isinstance(network, PieceNet):
        return {"blend": torch.rand(1, len(network.learned), CODE_SIDE, CODE_SIDE)}
    return {
        name: torch.randn(1, _CHANNELS[name], height, width) if name in _CHANNELS else torch.rand(1, 1, 1, 1)
        for name in names
    }


def traced(
    network: nn.Module, inputs: dict[str, Tensor], outputs: list[str], axes: dict[str, dict[int, str]]
) -> onnx.ModelProto:
    """`axes` are those that may have any length."""
    network = copy.deepcopy(network).to("cpu", memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The tracing exporter is deprecated; its successor needs onnxscript.
        torch.onnx.export(
            network,
            tuple(inputs.values()),
            file,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
    return onnx.load_from_string(file.getvalue())


def to_onnx(network: nn.Module) -> bytes:
    """For a canvas of any size that is a multiple of the network's stride. Weights are stored in half precision."""
    inputs = example_inputs(network, 32, 32)
    axes = {name: {2: "height", 3: "width"} for name in inputs if name in _CHANNELS}
    model = traced(network, inputs, ["result"], axes | {"result": {2: "result_height", 3: "result_width"}})
    for weight in model.graph.initializer:  # onnxruntime folds the casts when it loads the model.
        name = weight.name
        weight.CopyFrom(
            onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(weight).astype(np.float16), name + _HALF)
        )
        model.graph.node.insert(0, onnx.helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT))
    return bytes(model.SerializeToString())


def export(card: Card, models: dict[str, bytes], path: Path) -> None:
    """Write the style, with a thumbnail that the engine renders from it."""
    draft = Style(path.with_name(path.name + ".draft"), card, b"", models)
    draft.save()
    try:
        shot = Shot(shape=Shape.from_text("S"), style=str(draft.path), size=(256, 256), height=150)
        thumbnail = io.BytesIO()
        Image.fromarray(Renderer(shot, "cpu").frame(1)).save(thumbnail, "PNG", optimize=True)
    finally:
        draft.path.unlink()
    dataclasses.replace(draft, path=path, thumbnail=thumbnail.getvalue()).save()


def load_weights(network: nn.Module, model: bytes) -> None:
    """Give a network the weights of an exported one of its kind."""
    weights = onnx.load_from_string(model).graph.initializer
    state = {weight.name.removesuffix(_HALF): torch.tensor(onnx.numpy_helper.to_array(weight)) for weight in weights}
    if isinstance(network, PieceNet):  # The codes are another style's pieces.
        state = {name: state[name] for name in network.state_dict() if "." in name} | {"learned": network.learned}
    network.load_state_dict(state)


def stored_widths(model: bytes) -> tuple[int, ...]:
    """Of an exported U-Net."""
    weights = sorted(onnx.load_from_string(model).graph.initializer, key=lambda weight: weight.name)
    layers = [each for part in (".stem.", ".downs.") for each in weights if part in each.name and len(each.dims) == 4]
    return tuple(layer.dims[0] for layer in layers)
