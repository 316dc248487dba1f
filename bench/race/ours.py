"""Our side: the `learnable` command, which times itself without its reading of files."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from race.timing import THREADS, Timing
from race.workloads import Settings


@dataclass(frozen=True)
class Learnable:
    program: Path

    def fit(self, model: str, settings: Settings, files: list[str]) -> dict[str, Any]:
        command = [str(self.program), "fit", model, *files, "--json", f"--threads={THREADS}"]
        command += [f"--set={name}={value}".lower() for name, value in settings.items()]
        summary: dict[str, Any] = json.loads(subprocess.check_output(command))
        return summary

    def time(self, model: str, settings: Settings, files: list[str]) -> Timing:
        summary = self.fit(model, settings, files)
        test = summary["test"]
        return Timing(summary["fit_seconds"], test["predict_seconds"], 100 * test["error"])
