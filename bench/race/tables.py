"""Everyone's loss and time with default settings, on one real table."""

import hashlib
import json
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import date
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from race import process
from race.job import THREADS, Seconds
from race.process import Failure
from race.real_tables import TEXT, Table
from race.report import Outcome, Setup, duration, figure
from race.table_peers import BOOSTERS, TEXT_PEER

LEARNERS = ["gradient-boosting", "auto"]
# Without it, one class that was ruled out would make the log loss infinite.
LEAST_PROBABILITY = 1e-15


@dataclass(frozen=True)
class Score:
    # Log loss for classes, and the root mean square error for numbers.
    loss: float
    seconds: float
    # The share of rows whose likeliest class is wrong.
    error: float | None = None

    def __str__(self) -> str:
        return f"{figure(self.loss, digits=4)} in {duration(Seconds(self.seconds))}"


# Each contestant's, or None if it failed.
Scores = dict[str, Score | None]


@dataclass(frozen=True)
class Trial:
    """A table's files in a folder. The test rows' targets are in none of them."""

    table: Table
    folder: Path
    truth: pd.Series

    @staticmethod
    def lay_out(table: Table, data_folder: Path, folder: Path) -> "Trial":
        train, test = table.split(data_folder)
        train.to_csv(folder / "train.csv", index=False)
        test.drop(columns=table.target).to_csv(folder / "test.csv", index=False)
        return Trial(table, folder, test[table.target])

    def fingerprint(self) -> str:
        files = b"".join((self.folder / it).read_bytes() for it in ["train.csv", "test.csv"])
        return hashlib.sha256(files + self.truth.to_csv(index=False).encode()).hexdigest()

    def peer(self, name: str) -> Score:
        arguments = [name, self.folder, self.table.target, self.table.task]
        ending = process.run([sys.executable, "-m", "race.table_peers", *arguments], THREADS)
        return self._score(float(ending.output.splitlines()[-1]))

    def ours(self, program: Path, learner: str) -> Score:
        """The time is that of the whole command, which also reads the file and saves the model."""

        def command(*arguments: object) -> None:
            process.run([program, *arguments, f"--threads={THREADS}"], THREADS)

        model, task = self.folder / f"{learner}.model", self.table.task
        goal = [f"--target={self.table.target}", f"--task={task}"]
        start = time.perf_counter()
        command("fit", learner, self.folder / "train.csv", *goal, "--out", model)
        seconds = time.perf_counter() - start
        output = ["--out", self.folder / "predicted.csv", *["--proba"] * (task == "classify")]
        command("predict", model, self.folder / "test.csv", *output)
        return self._score(seconds)

    def _score(self, seconds: float) -> Score:
        path, truth = self.folder / "predicted.csv", self.truth.to_numpy()
        predicted = pd.read_csv(path)
        path.unlink()
        numbers = predicted.filter(regex="^p_" if self.table.task == "classify" else "^prediction$")
        values = numbers.to_numpy(float)
        if len(values) != len(truth) or not np.isfinite(values).all():
            raise Failure(f"{self.table.name}: not every test row has a prediction")
        if self.table.task == "regress":
            return Score(float(np.sqrt(np.mean((values[:, 0] - truth) ** 2))), seconds)

        if not np.allclose(values.sum(axis=1), 1, atol=1e-4):
            raise Failure(f"{self.table.name}: the probabilities do not add up to 1")
        is_true = truth[:, None] == numbers.columns.str.removeprefix("p_").to_numpy()
        likelihoods = np.maximum((values * is_true).sum(axis=1), LEAST_PROBABILITY)
        hits = is_true[np.arange(len(truth)), values.argmax(axis=1)]
        return Score(float(-np.log(likelihoods).mean()), seconds, float(1 - hits.mean()))


def compare(table: Table, setup: Setup) -> Outcome:
    with TemporaryDirectory() as scratch:
        trial = Trial.lay_out(table, setup.data_folder, Path(scratch))
        peers, earlier = _peers(trial, setup)
        ours = _attempt(partial(trial.ours, setup.learnable.program), setup.learners)
    scores = ours | peers
    losses = [score.loss for score in scores.values() if score]
    row = {"Table": f"`{table.name}`", "Loss": "RMSE" if table.task == "regress" else "log loss"}
    for name, score in scores.items():
        cell = str(score or "failed")
        if score and table == TEXT:
            cell += f", {score.error:.1%} wrong"
        row[label(name)] = f"**{cell}**" if score and score.loss == min(losses) else cell

    title = "Text alone" if table == TEXT else "Each table's loss and time, the least loss in bold"
    figures = {
        "scores": {name: score and asdict(score) for name, score in scores.items()},
        "peers_from": earlier,
    }
    return Outcome(all(scores.values()), {title: [row]}, figures)


def label(contestant: str) -> str:
    return f"`{contestant}`" if contestant in LEARNERS else contestant


def _attempt(run: Callable[[str], Score], names: list[str]) -> Scores:
    """One failure does not cost the others' results."""
    scores: Scores = dict.fromkeys(names)
    for name in names:
        try:
            scores[name] = run(name)
        except Failure as failure:
            print(failure, file=sys.stderr)
        print(f"  {name}: {scores[name] or 'failed'}", file=sys.stderr)
    return scores


def _peers(trial: Trial, setup: Setup) -> tuple[Scores, str | None]:
    """The peers' scores, and the run that they are from unless it is this one."""
    path, rows = setup.out / "table-peers" / f"{trial.table.name}.json", trial.fingerprint()
    if setup.reuses_peers and path.exists():
        kept = json.loads(path.read_text())
        if kept["rows"] == rows:
            return {name: Score(**it) for name, it in kept["scores"].items()}, kept["run"]

    scores = _attempt(trial.peer, [TEXT_PEER] if trial.table == TEXT else BOOSTERS)
    if all(scores.values()):
        run = f"{date.today()}, on {setup.machine.processor}, with {', '.join(setup.machine.peers)}"
        kept = {"rows": rows, "run": run, "scores": scores}
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(kept, indent=2, default=asdict) + "\n")
    return scores, None
