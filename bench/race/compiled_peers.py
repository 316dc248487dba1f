"""The compiled predictors of trees. As a program, it does one step for one of them.

It gets a job as JSON, with a `step`, a `peer`, and the `store` in which the steps leave their work.
`fit` makes the model that ONNX Runtime, tl2cgen and lleaves all run. YDF can only run its own.
"""

import json
import pickle
import re
import sys
import time
import timeit
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from race import python_peers
from race.job import Array, Job

# Gives a score for each class and row, or for two classes perhaps the second's probability alone.
Predict = Callable[[], Array]

FITTED_BY = {"forest": "scikit-learn", "adaboost": "scikit-learn", "gradient-boosting": "LightGBM"}
# In a store: the fitted forest, or else a LightGBM model, and its classes for the test rows.
FOREST, BOOSTER, FITTED_ANSWER = "forest.pickle", "booster.txt", "fitted.npy"


@dataclass(frozen=True)
class Compiler:
    # Leaves what `load` needs in the store, and gives the number of nodes.
    prepare: Callable[[Job, Path], int]
    # Also puts the test rows in the type that the peer takes, so that this is not on its clock.
    load: Callable[[Job, Path], Predict]
    takes_forests: bool = True
    fits_its_own: bool = False


def _array(job: Job, name: str) -> Array:
    array: Array = np.load(job.folder / f"{name}.npy")
    return array


def fit(job: Job, store: Path) -> None:
    def work(job: Job, make: Callable[..., Any]) -> Array:
        model: Any = python_peers.estimator(job, make)
        options = {"categorical_feature": job.categorical} if job.categorical else {}
        model.fit(_array(job, "train"), _array(job, "train_labels"), **options)
        match job.model:
            case "forest":
                (store / FOREST).write_bytes(pickle.dumps(model))
            case "adaboost":
                (store / BOOSTER).write_text(_stumps_as_booster(model))
            case _:
                model.booster_.save_model(store / BOOSTER)
        return np.asarray(model.predict(_array(job, "test")))

    peer = replace(python_peers.PEERS[job.model][FITTED_BY[job.model]], work=work)
    np.save(store / FITTED_ANSWER, peer.run(job, peer.load()))


def _stumps_as_booster(model: Any) -> str:  # noqa: ANN401
    """AdaBoost's vote between two classes in LightGBM's format, which every compiler reads."""
    trees = []
    for at, stump in enumerate(model.estimators_):
        tree, weight = stump.tree_, model.estimator_weights_[at]
        left, right = weight * (2 * tree.value[1:, 0].argmax(axis=1) - 1)
        lines = [f"Tree={at}", "num_leaves=2", "num_cat=0", f"split_feature={tree.feature[0]}"]
        lines += [f"threshold={tree.threshold[0]}", "decision_type=2", "left_child=-1"]
        lines += ["right_child=-2", f"leaf_value={left} {right}", "shrinkage=1"]
        trees.append("\n".join(lines) + "\n\n\n")
    columns = range(model.n_features_in_)
    lines = ["tree", "version=v4", "num_class=1", "num_tree_per_iteration=1", "label_index=0"]
    lines += [f"max_feature_idx={columns[-1]}", "objective=binary sigmoid:1"]
    lines += ["feature_names=" + " ".join(f"x{at}" for at in columns)]
    lines += ["feature_infos=" + " ".join("[0:1]" for _ in columns)]
    lines += ["tree_sizes=" + " ".join(str(len(tree)) for tree in trees), ""]
    return "\n".join([*lines, "".join(trees) + "end of trees", "", "pandas_categorical:null", ""])


def _forest(store: Path) -> Any:  # noqa: ANN401
    return pickle.loads((store / FOREST).read_bytes())


def _nodes(job: Job, store: Path) -> int:
    if job.model == "forest":
        return sum(tree.tree_.node_count for tree in _forest(store))
    leaves = re.findall(r"^num_leaves=(\d+)", (store / BOOSTER).read_text(), re.MULTILINE)
    return sum(2 * int(each) - 1 for each in leaves)


def _convert_to_onnx(job: Job, store: Path) -> int:
    shape = [None, _array(job, "test").shape[1]]
    if job.model == "forest":
        kinds = [("x", import_module("skl2onnx.common.data_types").FloatTensorType(shape))]
        convert = import_module("skl2onnx").convert_sklearn
        model = convert(_forest(store), initial_types=kinds, options={"zipmap": False})
        _drop_empty_votes(model.graph.node[0])
    else:
        kinds = [
            ("x", import_module("onnxmltools.convert.common.data_types").FloatTensorType(shape))
        ]
        booster = import_module("lightgbm").Booster(model_file=store / BOOSTER)
        convert = import_module("onnxmltools").convert_lightgbm
        model = convert(booster, initial_types=kinds, zipmap=False)
    (store / "model.onnx").write_bytes(model.SerializeToString())
    return _nodes(job, store)


def _drop_empty_votes(node: Any) -> None:  # noqa: ANN401
    """The converter has each leaf add to every class, mostly 0, which would flatter us."""
    lists = {it.name: it.ints or it.floats for it in node.attribute}
    is_kept = np.array(lists["class_weights"]) != 0
    for name in ["class_ids", "class_nodeids", "class_treeids", "class_weights"]:
        lists[name][:] = np.array(lists[name])[is_kept].tolist()


def _load_onnx(job: Job, store: Path) -> Predict:
    runtime = import_module("onnxruntime")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = job.threads
    session = runtime.InferenceSession(store / "model.onnx", options, ["CPUExecutionProvider"])
    rows = {"x": _array(job, "test").astype(np.float32)}
    return lambda: session.run(["probabilities"], rows)[0]


def _compile_by_tl2cgen(job: Job, store: Path) -> int:
    treelite, tl2cgen = import_module("treelite"), import_module("tl2cgen")
    if job.model == "forest":
        model = treelite.sklearn.import_model(_forest(store))
    else:
        model = treelite.frontend.load_lightgbm_model(store / BOOSTER)
    with TemporaryDirectory() as scratch:
        tl2cgen.generate_c_code(model, scratch, {"parallel_comp": min(model.num_tree, 100)})
        # As `_drop_empty_votes`. It also spares the compiler most of a forest's lines.
        for source in Path(scratch).glob("tu*.c"):
            source.write_text(re.sub(r"result\[\d+\] \+= 0;", "", source.read_text()))
        library = tl2cgen.create_shared("gcc", scratch, nthread=job.threads)
        (store / "tl2cgen.so").write_bytes(Path(library).read_bytes())
    return _nodes(job, store)


def _load_tl2cgen(job: Job, store: Path) -> Predict:
    tl2cgen = import_module("tl2cgen")
    predictor = tl2cgen.Predictor(store / "tl2cgen.so", nthread=job.threads)
    rows = tl2cgen.DMatrix(_array(job, "test").astype(predictor.threshold_type))
    return lambda: predictor.predict(rows)


def _compile_by_lleaves(job: Job, store: Path) -> int:
    (store / "lleaves.o").unlink(missing_ok=True)
    _load_lleaves(job, store)
    return _nodes(job, store)


def _load_lleaves(job: Job, store: Path) -> Predict:
    model, rows = import_module("lleaves").Model(str(store / BOOSTER)), _array(job, "test")
    model.compile(cache=str(store / "lleaves.o"), use_fp64=not job.single_precision)
    return lambda: model.predict(rows, n_jobs=job.threads)


def _columns(job: Job, name: str) -> dict[str, Array]:
    return {
        f"x{at}": cells.astype(int).astype(bytes) if at in job.categorical else cells.astype("f4")
        for at, cells in enumerate(_array(job, name).T)
    }


def _fit_by_ydf(job: Job, store: Path) -> int:
    ydf, given = import_module("ydf"), job.settings
    settings: dict[str, object] = {"num_trees": given["n_estimators"], "num_threads": job.threads}
    settings |= {"label": "class", "max_depth": -1, "min_examples": 1, "pure_serving_model": True}
    settings |= {"max_vocab_count": -1, "min_vocab_frequency": 1}
    boosting = {"early_stopping": "NONE", "validation_ratio": 0.0}
    boosting |= {"discretize_numerical_columns": True}
    match job.model:
        case "forest":
            learner = ydf.RandomForestLearner(**settings, compute_oob_performances=False)
        case "adaboost":
            # It has no AdaBoost, so it boosts as many stumps by their gradients.
            learner = ydf.GradientBoostedTreesLearner(**settings | boosting | {"max_depth": 2})
        case _:
            settings |= {
                "growing_strategy": "BEST_FIRST_GLOBAL",
                "max_num_nodes": given["max_leaf_nodes"],
                "min_examples": given["min_samples_leaf"],
                "shrinkage": given["learning_rate"],
                "l2_regularization": float(str(given["l2_regularization"])),
                "use_hessian_gain": True,
                # It always draws sets of many levels at random, by default for seconds a tree.
                "categorical_algorithm": "RANDOM",
                "categorical_random_max_num_trials": 100,
            }
            learner = ydf.GradientBoostedTreesLearner(**settings | boosting)
    model = learner.train(
        _columns(job, "train") | {"class": _array(job, "train_labels")}, verbose=0
    )
    model.save(str(store / "ydf"))
    return int(model.num_nodes())


def _load_ydf(job: Job, store: Path) -> Predict:
    ydf = import_module("ydf")
    ydf.verbose(0)
    model, columns = ydf.load_model(str(store / "ydf")), _columns(job, "test")
    rows = ydf.create_vertical_dataset(columns, data_spec=model.data_spec(), required_columns=[])
    return lambda: model.predict(rows, num_threads=job.threads)


COMPILERS = {
    "ONNX Runtime": Compiler(_convert_to_onnx, _load_onnx),
    "tl2cgen": Compiler(_compile_by_tl2cgen, _load_tl2cgen),
    # It reads only LightGBM's models, whose forests have a tree for each class.
    "lleaves": Compiler(_compile_by_lleaves, _load_lleaves, takes_forests=False),
    "YDF": Compiler(_fit_by_ydf, _load_ydf, fits_its_own=True),
}


def _classes(scores: Array) -> Array:
    scores = scores.reshape(len(scores), -1)
    return scores.argmax(axis=1) if scores.shape[1] > 1 else (scores[:, 0] > 0.5).astype(int)


def _race(compiler: Compiler, job: Job, store: Path) -> dict[str, float]:
    start = time.perf_counter()
    predict = compiler.load(job, store)
    # Some finish loading in their first call.
    answer = _classes(predict())
    loading = time.perf_counter() - start
    np.save(job.folder / "answer.npy", answer)
    return {"load": loading, "predict": min(timeit.repeat(predict, number=1, repeat=3))}


def main() -> None:
    fields = json.loads(sys.argv[1])
    step, peer, store = fields.pop("step"), fields.pop("peer"), Path(fields.pop("store"))
    job = Job(**fields | {"folder": Path(fields["folder"])})
    match step:
        case "fit":
            fit(job, store)
        case "prepare":
            print(COMPILERS[peer].prepare(job, store))
        case _:
            print(json.dumps(_race(COMPILERS[peer], job, store)))


if __name__ == "__main__":
    main()
