"""What a contestant is asked to do, and what comes back."""

import gzip
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

from numpy.typing import NDArray

Array = NDArray[Any]
Settings = dict[str, str | int | float | list[int]]
# Work that is not timed in two parts is "all".
Stage = Literal["fit", "predict", "all"]
T = TypeVar("T")

THREADS = 2
# CMA-ES searches once from each seed, with this first step, until it reaches the target.
SEARCH_SEEDS, SEARCH_STEP, SEARCH_TARGET = [1, 2, 3], 0.5, 1e-8


@dataclass(frozen=True)
class Job:
    """A peer's process gets this as JSON, with its own name as `peer`.

    It prints `{STAGE: SECONDS}` on a line as each stage ends, and saves `answer.npy` in the folder.
    At a stage's limit it ends as an alarm would end it.
    """

    # As the `learnable` command names them.
    model: str
    settings: Settings
    stages: list[Stage]
    # Has the files of `Data.write`.
    folder: Path
    single_precision: bool
    # The input, where that is not an array.
    file: Path | None = None
    # The columns whose numbers stand for words. If there are any, the folder has CSV files too.
    categorical: list[int] = field(default_factory=list)
    # The observed states of a network's variables.
    evidence: dict[str, str] = field(default_factory=dict)
    threads: int = THREADS
    limits: dict[Stage, float] = field(default_factory=dict)
    # A run that takes less is made three times, to see past the machine's noise.
    short_seconds: float = 6

    def repeat(self, run: Callable[[], T]) -> list[T]:
        start = time.perf_counter()
        first = run()
        short = time.perf_counter() - start < self.short_seconds
        return [first, run(), run()] if short else [first]


def unzipped(path: Path, folder: Path) -> Path:
    """The file, or if it is gzipped, a plain copy in `folder`."""
    if path.suffix != ".gz":
        return path
    plain = folder / path.stem
    plain.write_bytes(gzip.decompress(path.read_bytes()))
    return plain


@dataclass(frozen=True)
class Seconds:
    value: float
    # The contestant was stopped, and needs more than this.
    over: bool = False


@dataclass(frozen=True)
class Result:
    seconds: dict[Stage, Seconds]
    peak_bytes: int
    # Classes, coordinates or whatever else the workload's quality is judged by.
    answer: Array | None = None
    # Our summary's counts, such as iterations.
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def stopped(self) -> bool:
        return any(each.over for each in self.seconds.values())

    @property
    def failed(self) -> bool:
        """It gave every row the same answer, as a model does whose weights have become NaN."""
        answer = self.answer
        return answer is not None and answer.size > 1 and bool((answer == answer.flat[0]).all())

    def total(self, stages: Iterable[Stage]) -> float:
        return sum(self.seconds[stage].value for stage in stages)
