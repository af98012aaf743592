"""The training loop that every stage shares: seeded, resumable, with averaged weights and previews."""

import copy
import math
import time
from collections.abc import Callable
from dataclasses import astuple, dataclass
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn.utils import parametrize

from wildglyph.engine.files import replacing

from .overseer import Overseer, Progress

CHECKPOINT = ".checkpoint"
_EAGER_STEPS = 3  # cuDNN chooses its kernels, and Adam makes its state, before a step can be recorded.
_REPORT_STEPS = 50
_HOPELESS = 30  # Healthy runs stay under a total loss of 10,
_PATIENCE = 30  # but for spikes of fewer steps than this.


@dataclass(frozen=True)
class Losses:
    generator: dict[str, Tensor]  # Weighted, and summed by the loop. One is called "rebuild".
    critic: Tensor | None = None


class Lesson(nn.Module):
    """What one network trains on. Its buffers are checkpointed with it."""

    learning_rate = 4e-4
    critic_haste = 2.0  # A critic that learns no faster than its generator is fooled by fuzz.
    mixed_precision = True
    recordable = True  # False if `losses` does some of its work on the CPU.
    usual_gradient: Tensor  # A running mean of the generator's and the critic's gradient norms.

    def __init__(self, generator: nn.Module, critic: nn.Module | None = None) -> None:
        super().__init__()
        self.generator = generator
        self.critic = nn.ModuleList() if critic is None else critic
        self.register_buffer("usual_gradient", torch.zeros(2))

    def optimiser(self, network: nn.Module, rate: Tensor) -> torch.optim.Optimizer:
        """For the generator or the critic."""
        return torch.optim.Adam(network.parameters(), rate, (0.5, 0.99), fused=True, capturable=rate.is_cuda)

    def schedule(self, share: float) -> None:
        """Called before each step, with the share of the run that is done. It must change tensors in place."""

    def losses(self) -> Losses:
        """Draw a batch and score it, with fixed shapes and without reading a tensor's value: on CUDA the whole step is
        recorded once and replayed, which spares launching its many small kernels one by one."""
        raise NotImplementedError

    def preview(self, generator: nn.Module) -> list[Tensor]:
        """Rows of a preview sheet, each a batch of masks or premultiplied RGBA."""
        raise NotImplementedError


def fit(
    lesson: Lesson, steps: int, seed: int, device: torch.device, result: Path, overseer: Overseer | None = None
) -> None:
    """Train, resuming from a checkpoint beside `result`, and write the averaged weights there."""
    trainer, overseer = _Trainer(lesson, device), overseer or Overseer()
    checkpoint, name = result.with_suffix(CHECKPOINT), result.stem.partition("-")[0]
    done = trainer.restore(checkpoint) if checkpoint.exists() else Progress()
    last = saved = time.monotonic()
    deadline, first, values = last + overseer.begin(name, done), done.step, {}
    spike = math.inf  # The step since which the losses have been hopeless.
    advance: Callable[[], dict[str, Tensor]] = trainer.advance
    while done.share < 1:
        lesson.schedule(done.share)
        trainer.set_rates(done, steps)
        if device.type == "cuda" and lesson.recordable and done.step == first + _EAGER_STEPS:
            advance = _recorded(trainer.advance)
        torch.manual_seed(seed * 10**7 + done.step)  # So that a resumed run draws the same batches.
        losses = advance()
        now = time.monotonic()
        timed = 1 if now >= deadline else done.share + (1 - done.share) * (now - last) / (deadline - last)
        done, last = Progress(done.step + 1, max((done.step + 1) / steps, timed), done.seconds + now - last), now
        due = overseer.due(now - saved) or done.share == 1
        if due or device.type == "cpu" or done.step % _REPORT_STEPS == 1:
            values = {key: float(loss) for key, loss in losses.items()}
            spike = math.inf if trainer.healthy(values) else min(spike, done.step)
            if done.step - spike >= (0 if done.share == 1 else _PATIENCE):
                overseer.diverged(name, done.step)
                trainer.average.load_state_dict(trainer.best.state_dict())
                break
        overseer.stepped(done, values, trainer.average if spike == math.inf else trainer.best)
        if due and spike == math.inf:
            trainer.store(checkpoint, done)
            torch.manual_seed(seed)
            overseer.saved(lambda: lesson.preview(trainer.average), result.with_name(f"{name}.png"))
            saved = time.monotonic()
    hardware = torch.cuda.get_device_name(device) if device.type == "cuda" else f"{torch.get_num_threads()} CPU threads"
    weights = {key: value.contiguous() for key, value in trainer.average.state_dict().items()}
    with replacing(result) as partial:
        save_file(weights, partial, {"steps": str(done.step), "seconds": f"{done.seconds:.0f}", "hardware": hardware})
    checkpoint.unlink(missing_ok=True)


def halves(device: torch.device) -> bool:
    """Whether the device is fast in 16 bits."""
    cuda = device.type == "cuda"
    return torch.cuda.is_bf16_supported(including_emulation=False) if cuda else torch.cpu._is_avx512_bf16_supported()


def autocast(device: torch.device, wanted: bool = True) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, wanted and halves(device), cache_enabled=False)


class _Trainer:
    def __init__(self, lesson: Lesson, device: torch.device) -> None:
        self._lesson = lesson.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._device = device
        self.average = copy.deepcopy(lesson.generator).requires_grad_(False)
        self.best = copy.deepcopy(self.average)  # The average as it was when it rebuilt its examples best,
        self._errors = [math.inf, math.inf]  # by a running mean: the latest, and the least.
        self._blend = torch.ones((), device=device)
        self._rates = [torch.zeros((), device=device) for _ in range(2)]
        self._optimisers = [
            lesson.optimiser(network, rate)
            for network, rate in zip((lesson.generator, lesson.critic), self._rates, strict=True)
            if list(network.parameters())
        ]

    def set_rates(self, done: Progress, steps: int) -> None:
        likely = done.step / done.share if done.step else steps  # Fewer than `steps`, if time runs out first.
        share = min((done.step + 1) / min(300, likely / 10), 0.05 + 2 * (1 - done.share), 1)
        for rate, haste in zip(self._rates, (1, self._lesson.critic_haste), strict=True):
            rate.fill_(self._lesson.learning_rate * share * haste)
        self._blend.fill_(min(1, 40 / likely))

    def healthy(self, losses: dict[str, float]) -> bool:
        """Judges a step, and keeps the best state."""
        if not (sum(losses.values()) < _HOPELESS and nn.utils.get_total_norm(self.average.parameters()).isfinite()):
            return False  # NaN included.
        latest, least = self._errors
        latest = losses["rebuild"] if latest == math.inf else 0.9 * latest + 0.1 * losses["rebuild"]
        if latest < least:
            self.best.load_state_dict(self.average.state_dict())
        self._errors = [latest, min(latest, least)]
        return True

    def advance(self) -> dict[str, Tensor]:
        """One simultaneous step of the generator and its critic."""
        with parametrize.cached():
            for layer in self._lesson.critic.modules():  # Spectral norms: once a step, and in full precision.
                getattr(layer, "weight", None)
            with autocast(self._device, self._lesson.mixed_precision):
                losses = self._lesson.losses()
        totals = [
            each for each in (torch.stack(list(losses.generator.values())).sum(), losses.critic) if each is not None
        ]
        for optimiser, total in zip(self._optimisers, totals, strict=True):
            optimiser.zero_grad()
            torch.autograd.backward(total, inputs=optimiser.param_groups[0]["params"], retain_graph=True)
        for optimiser, usual in zip(self._optimisers, self._lesson.usual_gradient, strict=False):
            # One freak batch is enough to wreck a network that has no normalisation.
            gradients = [each.grad for each in optimiser.param_groups[0]["params"] if each.grad is not None]
            size = nn.utils.get_total_norm(gradients)
            allowed = torch.where(usual > 0, torch.minimum(size, 2 * usual), size)
            torch._foreach_mul_(gradients, allowed / (size + 1e-12))
            usual.copy_(torch.where(usual > 0, usual.lerp(allowed, 0.02), allowed))
            optimiser.step()
        with torch.no_grad():
            for mean, latest in zip(self.average.parameters(), self._lesson.generator.parameters(), strict=True):
                mean.lerp_(latest, self._blend)
        report = losses.generator | ({} if losses.critic is None else {"critic": losses.critic})
        return {key: loss.detach() for key, loss in report.items()}

    def store(self, path: Path, done: Progress) -> None:
        states = [part.state_dict() for part in self._parts]
        with replacing(path) as partial:
            torch.save((astuple(done), self._errors, states), partial)

    def restore(self, path: Path) -> Progress:
        done, self._errors, states = torch.load(path, self._device, weights_only=True)
        for part, state in zip(self._parts, states, strict=True):
            part.load_state_dict(state)
        for optimiser, rate in zip(self._optimisers, self._rates, strict=False):
            optimiser.param_groups[0].update(lr=rate, capturable=self._device.type == "cuda")
        return Progress(*done)

    @property
    def _parts(self) -> tuple[nn.Module | torch.optim.Optimizer, ...]:
        return self._lesson, self.average, self.best, *self._optimisers


def _recorded(advance: Callable[[], dict[str, Tensor]]) -> Callable[[], dict[str, Tensor]]:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        losses = advance()

    def replay() -> dict[str, Tensor]:
        graph.replay()
        return losses

    return replay
