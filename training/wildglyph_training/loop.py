"""The training loop that every stage shares: seeded, resumable, with averaged weights and previews."""

import copy
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn.utils import parametrize
from tqdm import tqdm

from wildglyph.engine import WildglyphError
from wildglyph.engine.files import replacing

from .sheets import save_sheet

CHECKPOINT_SECONDS = 60
_EAGER_STEPS = 3  # cuDNN chooses its kernels, and Adam makes its state, before a step can be recorded.
_REPORT_STEPS = 50
_HOPELESS = 30  # Healthy runs stay under a total loss of 10.
_CRITIC_HASTE = 2  # A critic that learns no faster than its generator is fooled by fuzz.


@dataclass(frozen=True)
class Losses:
    generator: dict[str, Tensor]  # Weighted, and summed by the loop.
    critic: Tensor | None = None


class Lesson(nn.Module):
    """What one network trains on. Its buffers are checkpointed with it."""

    learning_rate = 4e-4
    mixed_precision = True
    usual_gradient: Tensor  # A running mean of the generator's and the critic's gradient norms.

    def __init__(self, generator: nn.Module, critic: nn.Module | None = None) -> None:
        super().__init__()
        self.generator = generator
        self.critic = nn.ModuleList() if critic is None else critic
        self.register_buffer("usual_gradient", torch.zeros(2))

    def schedule(self, step: int, steps: int) -> None:
        """Called before each step. It must change tensors in place."""

    def losses(self) -> Losses:
        """Draw a batch and score it, with fixed shapes and without reading a tensor's value: on CUDA the whole step is
        recorded once and replayed, which spares launching its many small kernels one by one."""
        raise NotImplementedError

    def preview(self, generator: nn.Module) -> list[Tensor]:
        """Rows of a preview sheet, each a batch of masks or premultiplied RGBA."""
        raise NotImplementedError


def fit(lesson: Lesson, steps: int, seed: int, device: torch.device, result: Path) -> None:
    """Train, resuming from a checkpoint beside `result`, and write the averaged weights there."""
    trainer = _Trainer(lesson, steps, device)
    checkpoint, name = result.with_suffix(".checkpoint"), result.stem.partition("-")[0]
    first, seconds = trainer.restore(checkpoint) if checkpoint.exists() else (0, 0.0)
    began = saved = time.monotonic()
    advance: Callable[[], dict[str, Tensor]] = trainer.advance
    progress = tqdm(range(first, steps), name, steps, initial=first, mininterval=2, dynamic_ncols=True)
    for step in progress:
        lesson.schedule(step, steps)
        trainer.set_rate(min((step + 1) / min(300, steps / 10), 0.05 + 2 * (1 - step / steps), 1))
        if device.type == "cuda" and step == first + _EAGER_STEPS:
            advance = _recorded(trainer.advance)
        torch.manual_seed(seed * 10**7 + step)  # So that a resumed run draws the same batches.
        losses = advance()
        due = time.monotonic() - saved > CHECKPOINT_SECONDS or step == steps - 1
        if due or step % _REPORT_STEPS == 0:
            values = {key: float(loss) for key, loss in losses.items()}
            if not sum(values.values()) < _HOPELESS:  # NaN included.
                raise WildglyphError(f"The {name} network diverged at step {step}. Try another seed.")
            progress.set_postfix(values, refresh=False)
        if due:
            saved = time.monotonic()
            trainer.store(checkpoint, step + 1, seconds + saved - began)
            with torch.no_grad():
                torch.manual_seed(seed)
                save_sheet(lesson.preview(trainer.average), result.with_name(f"{name}.png"))
    hardware = torch.cuda.get_device_name(device) if device.type == "cuda" else f"{torch.get_num_threads()} CPU threads"
    weights = {key: value.contiguous() for key, value in trainer.average.state_dict().items()}
    notes = {"steps": str(steps), "seconds": f"{seconds + saved - began:.0f}", "hardware": hardware}
    with replacing(result) as partial:
        save_file(weights, partial, notes)
    checkpoint.unlink()


class _Trainer:
    def __init__(self, lesson: Lesson, steps: int, device: torch.device) -> None:
        self._lesson = lesson.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._device = device
        self.average = copy.deepcopy(lesson.generator).requires_grad_(False)
        self._blend = min(1, 40 / steps)
        self._rates = [torch.zeros((), device=device) for _ in range(2)]
        cuda = device.type == "cuda"
        self._bf16 = lesson.mixed_precision and (
            torch.cuda.is_bf16_supported(including_emulation=False) if cuda else torch.cpu._is_avx512_bf16_supported()
        )
        groups = [list(network.parameters()) for network in (lesson.generator, lesson.critic)]
        self._optimisers = [
            torch.optim.Adam(group, rate, (0.5, 0.99), fused=True, capturable=cuda)
            for group, rate in zip(groups, self._rates, strict=True)
            if group
        ]

    def set_rate(self, share: float) -> None:
        for rate, haste in zip(self._rates, (1, _CRITIC_HASTE), strict=True):
            rate.fill_(self._lesson.learning_rate * share * haste)

    def advance(self) -> dict[str, Tensor]:
        """One simultaneous step of the generator and its critic."""
        with parametrize.cached():
            for layer in self._lesson.critic.modules():  # Spectral norms: once a step, and in full precision.
                getattr(layer, "weight", None)
            with torch.autocast(self._device.type, torch.bfloat16, self._bf16, cache_enabled=False):
                losses = self._lesson.losses()
        totals = [
            each for each in (torch.stack(list(losses.generator.values())).sum(), losses.critic) if each is not None
        ]
        for optimiser, total in zip(self._optimisers, totals, strict=True):
            optimiser.zero_grad()
            torch.autograd.backward(total, inputs=optimiser.param_groups[0]["params"], retain_graph=True)
        for optimiser, usual in zip(self._optimisers, self._lesson.usual_gradient, strict=False):
            # One freak batch is enough to wreck a network that has no normalisation.
            gradients = [each.grad for each in optimiser.param_groups[0]["params"]]
            size = nn.utils.get_total_norm(gradients)
            allowed = torch.where(usual > 0, torch.minimum(size, 2 * usual), size)
            torch._foreach_mul_(gradients, allowed / (size + 1e-12))
            usual.copy_(torch.where(usual > 0, usual.lerp(allowed, 0.02), allowed))
            optimiser.step()
        with torch.no_grad():
            torch._foreach_lerp_(
                list(self.average.parameters()), list(self._lesson.generator.parameters()), self._blend
            )
        report = losses.generator | ({} if losses.critic is None else {"critic": losses.critic})
        return {key: loss.detach() for key, loss in report.items()}

    def store(self, path: Path, step: int, seconds: float) -> None:
        states = [part.state_dict() for part in (self._lesson, self.average, *self._optimisers)]
        with replacing(path) as partial:
            torch.save((step, seconds, states), partial)

    def restore(self, path: Path) -> tuple[int, float]:
        step, seconds, states = torch.load(path, self._device, weights_only=True)
        for part, state in zip((self._lesson, self.average, *self._optimisers), states, strict=True):
            part.load_state_dict(state)
        for optimiser, rate in zip(self._optimisers, self._rates, strict=False):
            optimiser.param_groups[0].update(lr=rate, capturable=self._device.type == "cuda")
        return step, seconds


def _recorded(advance: Callable[[], dict[str, Tensor]]) -> Callable[[], dict[str, Tensor]]:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        losses = advance()

    def replay() -> dict[str, Tensor]:
        graph.replay()
        return losses

    return replay
