"""Writes the alphabet network as ONNX, for any number of samples and of wanted letters."""

import json

import numpy as np
import onnx
import torch
from torch import nn

from wildglyph.engine.alphabet.frame import CHARACTERS, SIDE, Measure
from wildglyph.engine.alphabet.reader import GLANCE

from ..export import traced
from .network import AlphabetNet

_SMALL = 5000  # Weights of fewer values are stored whole.


def to_onnx(network: AlphabetNet, training: dict[str, str]) -> bytes:
    given = {
        "fields": torch.zeros(1, 3, SIDE, SIDE),
        "bones": torch.zeros(1, 3, SIDE // 2, SIDE // 2),
        "letters": torch.arange(3)[None],
        "measures": torch.zeros(1, 3, len(Measure)),
    }
    inputs = given | {"placed": torch.ones(1, 1), "wanted": torch.arange(5)[None]}
    axes = {name: {1: "given"} for name in given} | {name: {1: "wanted"} for name in ("wanted", "drawn", "measured")}
    model = traced(network, inputs, ["drawn", "measured"], axes)
    notes = {"characters": CHARACTERS[: network.design.letters], "training": json.dumps(training)}
    onnx.helper.set_model_props(model, notes)
    return _in_bytes(model)


def reader_to_onnx(reader: nn.Module) -> bytes:
    inputs = {"glances": torch.zeros(2, GLANCE**2 + 1)}
    return _in_bytes(traced(reader, inputs, ["beliefs"], {"glances": {0: "count"}, "beliefs": {0: "count"}}))


def _in_bytes(model: onnx.ModelProto) -> bytes:
    """Weights are stored as bytes, with a scale for each output; onnxruntime widens them when it loads the model."""
    for weight in list(model.graph.initializer):
        values, name = onnx.numpy_helper.to_array(weight), weight.name
        if values.size >= _SMALL:
            across = (0,) if "MatMul" in name else tuple(range(1, values.ndim))
            scale = np.abs(values).max(across, keepdims=True) / 127 + np.float32(1e-12)
            weight.CopyFrom(onnx.numpy_helper.from_array(np.rint(values / scale).astype(np.int8), f"{name}.8"))
            model.graph.initializer.append(onnx.numpy_helper.from_array(scale, f"{name}.scale"))
            model.graph.node.insert(0, onnx.helper.make_node("Mul", [f"{name}.32", f"{name}.scale"], [name]))
            model.graph.node.insert(
                0, onnx.helper.make_node("Cast", [weight.name], [f"{name}.32"], to=onnx.TensorProto.FLOAT)
            )
    return bytes(model.SerializeToString())
