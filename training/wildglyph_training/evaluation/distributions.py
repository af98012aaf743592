"""The distance between two sets of samples."""

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]  # (count, dimensions).
_DIRECTIONS, _QUANTILES = 128, 256


def sliced_wasserstein(first: Samples, second: Samples) -> float:
    """The mean earth mover's distance along random directions, which are always the same."""
    directions = np.random.default_rng(0).standard_normal((_DIRECTIONS, first.shape[1]), np.float32)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    shares = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
    ours, theirs = (np.sort(directions @ each.T)[:, (shares * len(each)).astype(int)] for each in (first, second))
    return float(np.abs(ours - theirs).mean())


def drawn(samples: Samples, count: int, weights: NDArray[np.float32] | None = None) -> Samples:
    """`count` of them, at even steps through their cumulative weight."""
    total = np.cumsum(np.ones(len(samples)) if weights is None else weights, dtype=np.float64)
    chosen: Samples = samples[np.searchsorted(total, (np.arange(count) + 0.5) / count * total[-1])]
    return chosen
