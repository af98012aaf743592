"""What can be kept from one shot to the next: loaded networks, stages and simulation states."""

from collections import OrderedDict
from functools import lru_cache

from .runtime import Runtime
from .stage import Stages
from .state import State
from .style import Style, find_style


class Session:
    """With `memory`, that many bytes of states are kept, from which a simulation resumes after a jump or an edit."""

    def __init__(self, device: str = "auto", memory: int = 0) -> None:
        self.memory = memory
        self.stages = Stages()
        self.latest: State | None = None  # Of any shot: somewhere for a rough picture to start from.
        self._states: OrderedDict[tuple[str, int], State] = OrderedDict()
        self._runtime = lru_cache(4)(lambda name, _modified: Runtime(Style.open(name), device))

    def runtime(self, style: str) -> Runtime:
        return self._runtime(style, find_style(style).stat().st_mtime_ns)

    def keep(self, lineage: str, state: State) -> None:
        self._states[lineage, state.step] = state
        while sum(each.size for each in self._states.values()) > self.memory:
            self._states.popitem(last=False)

    def recall(self, lineage: str, step: int) -> State | None:
        return self._states.get((lineage, step))
