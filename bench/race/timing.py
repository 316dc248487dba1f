"""One contender's result on one workload."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

THREADS = 2

Stage = Literal["fit", "predict", "both"]

# A run that takes less is repeated, to see past the machine's noise.
SHORT_SECONDS = 20


@dataclass(frozen=True)
class Timing:
    fit_seconds: float
    predict_seconds: float
    # Test error, in percent.
    error: float

    def seconds(self, stage: Stage) -> float:
        fit, predict = self.fit_seconds, self.predict_seconds
        return {"fit": fit, "predict": predict, "both": fit + predict}[stage]


def best_of_three(run: Callable[[], Timing]) -> Timing:
    first = run()
    if first.seconds("both") > SHORT_SECONDS:
        return first
    runs = [first, run(), run()]
    return Timing(
        min(each.fit_seconds for each in runs),
        min(each.predict_seconds for each in runs),
        first.error,
    )
