"""The generators. Their `forward` arguments are the ONNX inputs that the engine feeds.

Nothing normalises over the canvas, so tiles agree and one letter cannot change a distant one.
"""

import math
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from wildglyph.engine.fields import HISTORY, REACH, strength
from wildglyph.engine.noise import CELLS
from wildglyph.engine.pieces import CODE_SIDE

from .planes import encode
from .recipe import Look

PIECE_SIDE = 8 * CODE_SIDE
TEXTURE_WIDTHS = (32, 64, 96, 128)
_SLOPE = 0.2


def leaky(features: Tensor) -> Tensor:
    return F.leaky_relu(features, _SLOPE)


def convolution(inputs: int, outputs: int, side: int = 3, stride: int = 1, gain: float = 1) -> nn.Conv2d:
    layer = nn.Conv2d(inputs, outputs, side, stride, (side - 1) // 2)
    nn.init.normal_(layer.weight, std=gain * (1.5 / (inputs * side**2)) ** 0.5)
    nn.init.zeros_(layer.get_parameter("bias"))
    return layer


@torch.no_grad()
def _start_even(layer: nn.Module) -> None:
    """The four pixels of a shuffle start alike, or they leave a checkerboard."""
    weight = layer.get_parameter("weight")
    weight.copy_(weight[::4].repeat_interleave(4, 0))


@torch.no_grad()
def turn_over(network: nn.Module) -> None:
    """Make a network that has learned to rise fall instead."""
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d):
            layer.weight.copy_(layer.weight.flip(2))
        if isinstance(layer, UNet):
            for values in layer.head.parameters():
                values.copy_(values.view(-1, 2, 2, *values.shape[1:]).flip(1).flatten(0, 2))


class ResBlock(nn.Module):
    """With two branches, the paper's Controllable ResBlock: the deformation blends them."""

    def __init__(self, width: int, controllable: bool) -> None:
        super().__init__()
        self.branches = nn.ModuleList(
            nn.Sequential(convolution(width, width), nn.LeakyReLU(_SLOPE), convolution(width, width, gain=0.3))
            for _ in range(1 + controllable)
        )

    def forward(self, features: Tensor, deformation: Tensor | None) -> Tensor:
        change: Tensor = self.branches[0](features)
        if len(self.branches) == 2 and deformation is not None:
            blend = deformation.to(change.dtype)
            change = blend * change + (1 - blend) * self.branches[1](features)
        return features + change

    def share(self) -> None:
        """Start the branch for the least deformation from the one for the greatest."""
        self.branches[-1].load_state_dict(self.branches[0].state_dict())


class UNet(nn.Module):
    """Each width works at half the resolution of the one before, the first at half that of the input."""

    def __init__(self, inputs: int, outputs: int, widths: tuple[int, ...], controllable: bool = False) -> None:
        super().__init__()
        pairs = list(pairwise(widths))
        self.stem = convolution(inputs, widths[0], 4, 2)
        self.downs = nn.ModuleList(convolution(fine, coarse, 3, 2) for fine, coarse in pairs)
        self.middle = nn.ModuleList(ResBlock(widths[-1], controllable) for _ in range(2))
        self.ups = nn.ModuleList(convolution(coarse, fine, 1, gain=0.7) for fine, coarse in reversed(pairs))
        self.blocks = nn.ModuleList(ResBlock(fine, controllable and fine != widths[0]) for fine, _ in reversed(pairs))
        self.head = convolution(widths[0], 4 * outputs, gain=0.1)
        _start_even(self.head)

    def forward(self, planes: Tensor, deformation: Tensor | None = None) -> Tensor:
        skips = [leaky(self.stem(planes))]
        for down in self.downs:
            skips.append(leaky(down(skips[-1])))
        features = skips.pop()
        for block in self.middle:
            features = block(features, deformation)
        for up, block in zip(self.ups, self.blocks, strict=True):
            coarse = up(features)
            with torch.autocast(planes.device.type, enabled=False):  # It would widen to 32 bits for no gain.
                features = F.interpolate(coarse, scale_factor=2.0, mode="bilinear") + skips.pop()
            features = block(leaky(features), deformation)
        return F.pixel_shuffle(self.head(features), 2).float()


class SketchNet(nn.Module):
    """The sketch module's transformation block: a blurred mask in, a mask with the contours of type out."""

    def __init__(self) -> None:
        super().__init__()
        self.body = UNet(2, 1, (16, 32, 48))

    def forward(self, smooth: Tensor, deformation: Tensor) -> Tensor:
        planes = torch.cat([4 * smooth - 2, deformation.expand_as(smooth)], 1)
        return torch.sigmoid(8 * smooth - 4 + 8 * self.body(planes))


class GlyphNet(nn.Module):
    """Gives the offset that turns a shape's distance field into the style's structure."""

    def __init__(self, widths: tuple[int, ...], context: int = 0, controllable: bool = True) -> None:
        super().__init__()
        self.body = UNet(3 + len(CELLS) + context, 1, widths, controllable)

    def forward(self, shape: Tensor, noise: Tensor, deformation: Tensor, *context: Tensor) -> Tensor:
        grain = (0.4 * noise[:, 1:2], noise[:, 2:])  # Fine noise would turn an outline to fuzz.
        planes = [encode(shape), 1 + 2 * shape / REACH, (2 * deformation - 1).expand_as(shape), *grain, *context]
        offset: Tensor = 10 * self.body(torch.cat(planes, 1), deformation)
        return offset


class PredictNet(nn.Module):
    """A glyph network that also sees the last HISTORY structures."""

    def __init__(self) -> None:
        super().__init__()
        self.glyph = GlyphNet((32, 64, 80), HISTORY + 2)

    def forward(self, shape: Tensor, history: Tensor, noise: Tensor, deformation: Tensor) -> Tensor:
        offset: Tensor = self.glyph(shape, noise, deformation, torch.tanh(history / 5), encode(history[:, -1:]))
        return offset


class TextureNet(nn.Module):
    """Paints a structure in premultiplied RGBA, which is exactly zero beyond the wisps."""

    def __init__(self, look: Look, widths: tuple[int, ...] = TEXTURE_WIDTHS) -> None:
        super().__init__()
        self.look = look
        self.body = UNet(3 + len(CELLS), 4, widths)

    def forward(self, structure: Tensor, shape: Tensor, noise: Tensor, deformation: Tensor) -> Tensor:
        tone = self.tone(shape / (0.6 + deformation.square()), noise)  # Wilder letters stay bright further out.
        if self.look.rim:
            tone = tone + self.look.rim * torch.exp(-(structure / 7).square())
        colour, alpha = self.lens(self.logits(structure, tone, noise).sigmoid()).split_with_sizes([3, 1], 1)
        low, high = (torch.tensor(bound).float().view(3, 1, 1) for bound in (self.look.darkest, self.look.lightest))
        colour = torch.minimum(torch.maximum(colour, low), high)
        if self.look.warm:  # Where there is next to no light, nothing in training holds the hue.
            red = colour[:, :1].clamp_min(1e-3)
            green = torch.minimum(colour[:, 1:2], red)
            colour, alpha = torch.cat([red, green, torch.minimum(colour[:, 2:], green.square())], 1) / red, alpha * red
        alpha = ((alpha - self.look.haze) / (0.98 - self.look.haze)).clamp(0, 1)  # A sigmoid never reaches 0 or 1.
        if not self.look.warm:  # Hairlines stay whole. Flames keep the dark streaks that part them.
            trunk = (torch.minimum(structure, shape + 2) + self.look.defocus) / (2.5 + self.look.defocus)
            alpha = torch.maximum(alpha, self.look.solid * trunk.clamp(0, 1))
        wild = strength(deformation)
        # Toward no deformation, the wisps draw in and the letter turns solid.
        gate = self.gate(structure, deformation if self.look.defocus else wild)
        alpha = torch.maximum(alpha * gate, (1 - wild) * (structure + 0.5).clamp(0, 1))
        return torch.cat([colour * alpha, alpha], 1)

    def lens(self, planes: Tensor) -> Tensor:
        """The defocus, or else a filter that takes out the pixel shuffle's checkerboard and hardly anything else."""
        sigma = self.look.defocus
        span = range(-math.ceil(2.5 * sigma), math.ceil(2.5 * sigma) + 1)
        weights = [math.exp(-((at / sigma) ** 2) / 2) for at in span] if sigma else [-1, 4, 10, 4, -1]
        taps = [weight / sum(weights) for weight in weights]
        for kernel in ([taps], [[tap] for tap in taps]):
            planes = F.conv2d(
                planes, torch.tensor([[kernel]] * 4), padding=(len(kernel) // 2, len(kernel[0]) // 2), groups=4
            )
        return planes

    def paint(self, structure: Tensor, logits: Tensor) -> Tensor:
        """The picture that training judges."""
        colour, alpha = logits.sigmoid().split_with_sizes([3, 1], 1)
        alpha = alpha * self.gate(structure)
        return torch.cat([colour * alpha, alpha], 1)

    def tone(self, shape: Tensor, noise: Tensor) -> Tensor:
        """The local brightness to paint: it sets the letters apart from what flares out of them."""
        look = self.look
        even = look.tip + (look.core - look.tip) * torch.exp(shape.clamp(max=0) / look.falloff)
        return even * (1 + look.variety * torch.tanh(noise[:, -1:]))

    def gate(self, structure: Tensor, wild: Tensor | float = 1) -> Tensor:
        reach = self.look.wisps * wild
        return ((structure + 0.5 + reach) / (1 + 0.7 * reach)).clamp(0, 1)

    def logits(self, structure: Tensor, tone: Tensor, noise: Tensor) -> Tensor:
        """Of straight colour, and alpha."""
        structure = structure / self.look.softness
        planes = self.body(torch.cat([encode(structure), 6 * tone - 2.5, noise], 1))
        return torch.cat([planes[:, :3], planes[:, 3:] + 2 * torch.tanh(structure / 2.5)], 1)


class PieceNet(nn.Module):
    """Grows one piece, such as a leaf, in premultiplied RGBA from a blend of the codes that it has learned."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.learned = nn.Parameter(0.002 * torch.randn(count, 10, CODE_SIDE, CODE_SIDE))
        self.stem, self.block = convolution(10, 48), ResBlock(48, False)
        self.ups = nn.ModuleList([convolution(48, 4 * 32), convolution(32, 4 * 16)])
        self.head = convolution(16, 4 * 4, gain=0.3)
        for layer in (*self.ups, self.head):
            _start_even(layer)

    @property
    def codes(self) -> Tensor:
        return 12 * self.learned  # Each is seen in few batches, so it must move faster than the weights.

    def forward(self, blend: Tensor) -> Tensor:
        colour, alpha = self.logits(self.crossed(blend)).sigmoid().split_with_sizes([3, 1], 1)
        span = torch.linspace(-1, 1, PIECE_SIDE, device=blend.device).square()
        alpha = ((alpha - 0.015) / 0.97).clamp(0, 1) * (16 * (0.97 - span - span[:, None])).clamp(0, 1)
        return torch.cat([colour * alpha, alpha], 1)

    def crossed(self, blend: Tensor) -> Tensor:
        return (blend[:, :, None] * self.codes).sum(1)

    def logits(self, codes: Tensor) -> Tensor:
        """Of straight colour, and alpha."""
        features = self.block(leaky(self.stem(codes)), None)
        for up in self.ups:
            features = F.pixel_shuffle(leaky(up(features)), 2)
        colour, alpha = F.pixel_shuffle(self.head(features), 2).float().split_with_sizes([3, 1], 1)
        return torch.cat([colour, 3 * alpha - 2], 1)

    def paint(self, logits: Tensor) -> Tensor:
        """The picture that training judges."""
        colour, alpha = logits.sigmoid().split_with_sizes([3, 1], 1)
        return torch.cat([colour * alpha, alpha], 1)


class DetailNet(nn.Module):
    """Doubles a premultiplied picture, and restores the edges that `softness` times of enlargement lost."""

    def __init__(self) -> None:
        super().__init__()
        self.first, self.second, self.last = (nn.Conv2d(width, 16, 3, 1, 1, bias=False) for width in (5, 16, 16))
        self.plain = nn.Conv2d(5, 16, 3, 1, 1, bias=False)
        taps = torch.tensor([[0.25, 0.75, 0], [0, 0.75, 0.25]])
        bilinear = torch.einsum("oi,ay,bx->oabiyx", torch.eye(4, 5), taps, taps)
        with torch.no_grad():
            self.plain.weight.copy_(bilinear.reshape(16, 5, 3, 3))
            self.last.weight.mul_(0.1)

    def forward(self, picture: Tensor, softness: Tensor) -> Tensor:
        """Sharpening rings, so the result is held to where the picture has ink, and near its colour there."""
        quads, ink = self.quads(picture, softness), picture[:, 3:]
        alpha = quads[:, 12:].relu() * (25 * ink).clamp(0, 1)
        hues = (picture[:, :3] / ink.clamp_min(1e-3)).clamp(0, 1)
        colour = [
            torch.minimum(torch.maximum(quads[:, 4 * index : 4 * index + 4], 0.88 * hue * alpha), (hue + 0.1) * alpha)
            for index, hue in enumerate((hues[:, :1], hues[:, 1:2], hues[:, 2:]))
        ]
        return F.pixel_shuffle(torch.cat([*colour, alpha], 1), 2)

    def quads(self, picture: Tensor, softness: Tensor) -> Tensor:
        """The four new pixels of each old one, as channels."""
        planes = torch.cat([picture, picture[:, 3:] * (softness - 1.5)], 1)
        quads: Tensor = self.plain(planes) + self.last(leaky(self.second(leaky(self.first(planes)))))
        return quads
