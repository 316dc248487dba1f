"""Our side: the `learnable` command, which times itself without its reading of files."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from race import process
from race.job import SEARCH_SEEDS, SEARCH_TARGET, Job, Result, Seconds, Stage

Summary = dict[str, Any]


@dataclass(frozen=True)
class Learnable:
    program: Path

    def race(self, job: Job) -> Result:
        """The best time for each stage."""
        runs = job.repeat(lambda: self.once(job))
        best = {stage: Seconds(min(run.total([stage]) for run in runs)) for stage in job.stages}
        return replace(runs[0], seconds=best)

    def once(self, job: Job) -> Result:
        match job.model:
            case "kmeans" | "gmm" | "spectral" | "hdbscan" | "dbscan" | "agglomerative":
                return self._map_rows("cluster", job)
            case "kernel-pca" | "isomap" | "lle" | "tsne" | "umap":
                return self._map_rows("embed", job)
            case "isolation-forest":
                return self._map_rows("outliers", job)
            case "lasso" | "glm":
                return self._find_coefficients(job)
            case "gp":
                return self._predict(job, "rmse")
            case "structure":
                return self._learn_network(job)
            case "network":
                return self._infer(job)
            case "hmm":
                return self._decode(job)
            case "cma-es":
                return self._search(job)
            case "csv" | "parquet":
                return self._read(job)
            case _:
                return self._predict(job, "error")

    def fit(self, job: Job, *arguments: object) -> tuple[Summary, int]:
        """The summary of `learnable fit` on the job's rows, and its peak memory."""
        if job.categorical:
            # The peers are told which columns these are, too.
            kinds = [f"--categorical={at + 1}" for at in job.categorical]
            tables = [job.folder / "train.csv", "--test", job.folder / "test.csv"]
            return self.command(job, "fit", job.model, *tables, *kinds, *arguments)
        files: list[object] = [job.folder / "train.npy", "--test", job.folder / "test.npy"]
        files += ["--labels", job.folder / "train_labels.npy"]
        files += ["--test-labels", job.folder / "test_labels.npy"]
        return self.command(job, "fit", job.model, *files, *arguments)

    def command(self, job: Job, *arguments: object) -> tuple[Summary, int]:
        settings = [f"--set={name}={value}".lower() for name, value in job.settings.items()]
        options = [*settings, "--json", f"--threads={job.threads}"]
        return _summarise(job, self.program, *arguments, *options)

    def example(self, job: Job, name: str, *arguments: object) -> tuple[Summary, int]:
        return _summarise(job, self.program.parent / "examples" / name, *arguments)

    def _predict(self, job: Job, score: str) -> Result:
        summary, peak = self.fit(job)
        fit, predict = summary["fit_seconds"], summary["test"]["predict_seconds"]
        seconds: dict[Stage, float] = {"fit": fit, "predict": predict, "all": fit + predict}
        timed = {stage: Seconds(seconds[stage]) for stage in job.stages}
        return Result(timed, peak, np.array(summary["test"][score]), summary["details"])

    def _find_coefficients(self, job: Job) -> Result:
        rows = [job.folder / "train.npy", "--labels", job.folder / "train_labels.npy"]
        model = job.folder / "ours.model"
        summary, peak = self.command(job, "fit", job.model, *rows, "--task=regress", "--out", model)
        [weights] = _summarise(job, self.program, "show", model, "--json")[0][
            "coefficients"
        ].values()
        answer = np.array(list(weights.values()))
        return Result({"all": Seconds(summary["fit_seconds"])}, peak, answer, summary["details"])

    def _learn_network(self, job: Job) -> Result:
        summary, peak = self.command(job, "network", job.folder / "train.npy")
        arcs = np.array([[int(name.removeprefix("x")) for name in it] for it in summary["arcs"]])
        return Result({"all": Seconds(summary["fit_seconds"])}, peak, arcs, summary["details"])

    def _map_rows(self, command: str, job: Job) -> Result:
        rows, out = job.folder / "train.npy", job.folder / "answer.csv"
        summary, peak = self.command(job, command, job.model, rows, "--out", out)
        answer = np.loadtxt(out, delimiter=",", skiprows=1)
        return Result({"all": Seconds(summary["fit_seconds"])}, peak, answer, summary["details"])

    def _infer(self, job: Job) -> Result:
        seen = [f"--evidence={name}={state}" for name, state in job.evidence.items()]
        summary, peak = self.command(job, "infer", job.file, *seen)
        marginals = [list(each.values()) for _, each in sorted(summary["marginals"].items())]
        return Result({"all": Seconds(summary["seconds"])}, peak, np.concatenate(marginals))

    def _decode(self, job: Job) -> Result:
        text = job.folder / "symbols.txt"
        text.write_text(" ".join(map(str, np.load(job.folder / "train.npy").tolist())))
        summary, peak = self.command(job, "sequence", "hmm", text)
        loss = np.array(-summary["details"]["log_likelihood"])
        return Result({"all": Seconds(summary["fit_seconds"])}, peak, loss, summary["details"])

    def _search(self, job: Job) -> Result:
        """Seconds are for each evaluation."""
        problem = job.settings["function"], len(np.load(job.folder / "train.npy"))
        runs = [self.example(job, "cma_evaluations", *problem, seed) for seed in SEARCH_SEEDS]
        seconds = min(run["seconds"] / run["evaluations"] for run, _ in runs)
        needed = [
            run["evaluations"] if run["value"] <= SEARCH_TARGET else np.nan for run, _ in runs
        ]
        return Result({"all": Seconds(seconds)}, max(peak for _, peak in runs), np.array(needed))

    def _read(self, job: Job) -> Result:
        summary, peak = self.example(job, "read_table", job.file)
        shape = np.array([summary["rows"], summary["columns"]])
        return Result({"all": Seconds(summary["seconds"])}, peak, shape)


def _summarise(job: Job, *command: object) -> tuple[Summary, int]:
    ending = process.run(list(command), job.threads)
    return json.loads(ending.output), ending.peak_bytes
