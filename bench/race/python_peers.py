"""The peers that are called from Python. As a program, it does one job for one of them."""

import importlib
import io
import json
import signal
import sys
import time
import timeit
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol, Self

import numpy as np

from race.job import SEARCH_SEEDS, SEARCH_STEP, SEARCH_TARGET, Array, Job, Stage, unzipped

# On fewer, umap-learn takes another path than on many.
WARM_UP_ROWS = 5000


class Estimator(Protocol):
    """Each peer's has the methods that its work calls."""

    def fit(self, *data: Array, **options: object) -> Self: ...
    def __getattr__(self, name: str) -> Callable[..., Array]: ...


@dataclass(frozen=True)
class Peer:
    # Its class or function, as `module.name`.
    path: str
    # Gets the job, and a function that calls the above with the job's settings.
    work: Callable[[Job, Callable[..., Any]], Array]
    # The settings that it names otherwise. It is not given those that map to None.
    renamed: dict[str, str | None] = field(default_factory=dict)
    # What it needs besides, to do the same work in silence.
    extra: dict[str, object] = field(default_factory=dict)
    # It compiles its loops when they first run, which must not count.
    compiles: bool = False

    def load(self) -> Callable[..., Any]:
        module, _, name = self.path.rpartition(".")
        make: Callable[..., Any] = getattr(importlib.import_module(module), name)
        return make

    def maker(self, job: Job, make: Callable[..., Any]) -> Callable[..., Any]:
        """`make`, with the job's settings."""
        named = {self.renamed.get(key, key): value for key, value in job.settings.items()}
        settings = {key: value for key, value in named.items() if key} | self.extra
        return lambda *given, **more: make(*given, **settings | more)

    def run(self, job: Job, make: Callable[..., Any]) -> Array:
        return self.work(job, self.maker(job, make))

    def warm_up(self, job: Job, make: Callable[..., Any]) -> None:
        with TemporaryDirectory() as scratch, redirect_stdout(io.StringIO()):
            for file in job.folder.glob("train*.npy"):
                np.save(Path(scratch, file.name), np.load(file, mmap_mode="r")[:WARM_UP_ROWS])
            self.run(replace(job, folder=Path(scratch), limits={}), make)


@contextmanager
def _timed(job: Job, stage: Stage) -> Iterator[None]:
    # An alarm that nothing handles ends the process, even inside compiled code.
    signal.setitimer(signal.ITIMER_REAL, job.limits.get(stage, 0))
    start = time.perf_counter()
    yield
    seconds = time.perf_counter() - start
    signal.setitimer(signal.ITIMER_REAL, 0)
    print(json.dumps({stage: seconds}), flush=True)


def _load(job: Job, *names: str) -> list[Array]:
    return [np.load(job.folder / f"{name}.npy") for name in names]


def estimator(job: Job, make: Callable[..., Any]) -> Estimator:
    common = {"n_jobs": job.threads, "random_state": 0}
    model: Estimator = make(**{key: common[key] for key in common.keys() & make().get_params()})
    return model


def _classify(job: Job, make: Callable[..., Any], **fit_options: object) -> Array:
    model, (rows, labels, test) = estimator(job, make), _load(job, "train", "train_labels", "test")
    if job.stages == ["all"]:
        with _timed(job, "all"):
            return np.asarray(model.fit(rows, labels, **fit_options).predict(test))
    with _timed(job, "fit"):
        model.fit(rows, labels, **fit_options)
    with _timed(job, "predict"):
        return np.asarray(model.predict(test))


def _classify_by_lightgbm(job: Job, make: Callable[..., Any]) -> Array:
    return _classify(job, make, categorical_feature=job.categorical or "auto")


def _classify_by_xgboost(job: Job, make: Callable[..., Any]) -> Array:
    if job.categorical:
        columns = range(np.load(job.folder / "train.npy", mmap_mode="r").shape[1])
        kinds = ["c" if at in job.categorical else "q" for at in columns]
        make = partial(make, feature_types=kinds, enable_categorical=True)
    return _classify(job, make)


def _cluster(job: Job, make: Callable[..., Any]) -> Array:
    model, [rows] = estimator(job, make), _load(job, "train")
    with _timed(job, "all"):
        return np.asarray(model.fit_predict(rows))


def _embed(job: Job, make: Callable[..., Any]) -> Array:
    model, [rows] = estimator(job, make), _load(job, "train")
    with _timed(job, "all"):
        return np.asarray(model.fit_transform(rows))


def _find_coefficients(job: Job, make: Callable[..., Any]) -> Array:
    model, (rows, targets) = make(), _load(job, "train", "train_labels")
    with _timed(job, "all"):
        return np.asarray(model.fit(rows, targets).coef_)


def _regress_by_process(job: Job, make: Callable[..., Any]) -> Array:
    kernels = importlib.import_module("sklearn.gaussian_process.kernels")
    kernel = kernels.ConstantKernel() * kernels.RBF() + kernels.WhiteKernel()
    return _classify(job, partial(make, kernel=kernel))


def _score_by_scikit(job: Job, make: Callable[..., Any]) -> Array:
    model, [rows] = estimator(job, make), _load(job, "train")
    with _timed(job, "all"):
        return -np.asarray(model.fit(rows).score_samples(rows))


def _score_by_isotree(job: Job, make: Callable[..., Any]) -> Array:
    model, [rows] = make(nthreads=job.threads), _load(job, "train")
    with _timed(job, "all"):
        return np.asarray(model.fit(rows).predict(rows))


def _cluster_by_fast_hdbscan(job: Job, make: Callable[..., Any]) -> Array:
    """It does not count a row among its own neighbours."""
    return _cluster(job, partial(make, min_samples=int(str(job.settings["min_cluster_size"])) - 1))


def _merge(job: Job, make: Callable[..., Any]) -> Array:
    cut, [rows] = importlib.import_module("scipy.cluster.hierarchy").fcluster, _load(job, "train")
    with _timed(job, "all"):
        return np.asarray(cut(make(rows), job.settings["n_clusters"], "maxclust"))


def _embed_by_opentsne(job: Job, make: Callable[..., Any]) -> Array:
    model, [rows] = estimator(job, make), _load(job, "train")
    with _timed(job, "all"):
        return np.asarray(model.fit(rows))


def _embed_by_umap(job: Job, make: Callable[..., Any]) -> Array:
    """A seed would hold it to one thread."""
    model, [rows] = make(n_jobs=job.threads), _load(job, "train")
    with _timed(job, "all"):
        return np.asarray(model.fit_transform(rows))


def _learn_network(search: str, job: Job, make: Callable[..., Any]) -> Array:
    rows, table = _load(job, "train")[0], job.folder / "states.csv"
    header = ",".join(map(str, range(rows.shape[1])))
    np.savetxt(table, rows, "s%d", ",", header=header, comments="")
    learner = make(str(table))
    learner.setNumberOfThreads(job.threads)
    learner.useScoreBIC()
    learner.useSmoothingPrior(1e-5)
    getattr(learner, search)()
    with _timed(job, "all"):
        network = learner.learnBN()
    return np.array([[int(network.variable(end).name()) for end in it] for it in network.arcs()])


def _infer(job: Job, make: Callable[..., Any]) -> Array:
    pyagrum = importlib.import_module("pyagrum")
    pyagrum.setNumberOfThreads(job.threads)
    network = pyagrum.loadBN(str(unzipped(Path(str(job.file)), job.folder)))
    with _timed(job, "all"):
        inference = make(network)
        inference.setEvidence(job.evidence)
        inference.makeInference()
        return np.concatenate([inference.posterior(it).tolist() for it in sorted(network.names())])


def _decode(job: Job, make: Callable[..., Any]) -> Array:
    model, symbols = estimator(job, make), _load(job, "train")[0][:, None]
    with _timed(job, "all"):
        model.fit(symbols).decode(symbols)
    return np.array(-model.score(symbols))


# As in the Rust example, which also starts Rosenbrock's at 0 and the others at 1.
FUNCTIONS: dict[str, Callable[[Array], float]] = {
    "sphere": lambda x: float(x @ x),
    "ellipsoid": lambda x: float(1e6 ** (np.arange(len(x)) / (len(x) - 1)) @ x**2),
    "rosenbrock": lambda x: float(np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)),
}


def _search(job: Job, make: Callable[..., Any]) -> Array:
    """Seconds are for each evaluation, less those that NumPy spends on the function itself."""
    function, [start], needed = FUNCTIONS[str(job.settings["function"])], _load(job, "train"), []
    own = min(timeit.repeat(lambda: function(start), number=1000)) / 1000
    for seed in SEARCH_SEEDS:
        options, began = (
            {"seed": seed, "ftarget": SEARCH_TARGET, "verbose": -9},
            time.perf_counter(),
        )
        found = make(start, SEARCH_STEP, options).optimize(function).result
        print(json.dumps({"all": (time.perf_counter() - began) / found.evaluations - own}))
        needed.append(found.evaluations if found.fbest <= SEARCH_TARGET else np.nan)
    return np.array(needed)


def _read(job: Job, make: Callable[..., Any]) -> Array:
    with _timed(job, "all"):
        return np.array(make(job.file).shape)


def _scikit(peer: Peer) -> dict[str, Peer]:
    return {"scikit-learn": replace(peer, path=f"sklearn.{peer.path}")}


def _both(peer: Peer) -> dict[str, Peer]:
    return {"oneDAL": replace(peer, path=f"sklearnex.{peer.path}")} | _scikit(peer)


LIGHTGBM_NAMES: dict[str, str | None] = {
    "max_leaf_nodes": "num_leaves",
    "min_samples_leaf": "min_child_samples",
    "l2_regularization": "reg_lambda",
    "max_bins": "max_bin",
    "early_stopping": None,
}
XGBOOST_NAMES = LIGHTGBM_NAMES | {"max_leaf_nodes": "max_leaves", "min_samples_leaf": None}
# It cannot count a leaf's rows, so it gets the others' least sum of Hessians, and grows as many
# leaves as they do. Its own, 1, would stop the trees of many classes at a few.
XGBOOST_BY_LEAF: dict[str, object] = {
    "tree_method": "hist",
    "grow_policy": "lossguide",
    "max_depth": 0,
    "min_child_weight": 1e-3,
}
MLP_NAMES: dict[str, str | None] = {
    "hidden": "hidden_layer_sizes",
    "epochs": "max_iter",
    "learning_rate": "learning_rate_init",
}

# Each model's peers. The likeliest winner comes first, because it sets the others' limits.
PEERS: dict[str, dict[str, Peer]] = {
    "svm": _both(Peer("svm.SVC", _classify, {"c": "C", "cache_mb": "cache_size"})),
    "forest": _both(Peer("ensemble.RandomForestClassifier", _classify)),
    "extra-trees": _both(Peer("ensemble.ExtraTreesClassifier", _classify)),
    "isolation-forest": {
        "isotree": Peer(
            "isotree.IsolationForest",
            _score_by_isotree,
            {"n_estimators": "ntrees", "max_samples": "sample_size"},
            {"ndim": 1, "missing_action": "fail"},
        ),
        **_scikit(Peer("ensemble.IsolationForest", _score_by_scikit)),
    },
    "lasso": {
        **_scikit(Peer("linear_model.Lasso", _find_coefficients, {}, {"precompute": True})),
        "celer": Peer("celer.Lasso", _find_coefficients),
        "skglm": Peer("skglm.Lasso", _find_coefficients, compiles=True),
    },
    "glm": {
        **_scikit(
            Peer(
                "linear_model.PoissonRegressor", _find_coefficients, {"family": None}, {"tol": 1e-6}
            )
        ),
        "glum": Peer("glum.GeneralizedLinearRegressor", _find_coefficients),
    },
    "gp": _scikit(
        Peer(
            "gaussian_process.GaussianProcessRegressor",
            _regress_by_process,
            {"isotropic": None, "n_components": None},
            {"normalize_y": True},
        )
    ),
    "hdbscan": {
        "fast_hdbscan": Peer("fast_hdbscan.HDBSCAN", _cluster_by_fast_hdbscan, compiles=True),
        **_scikit(Peer("cluster.HDBSCAN", _cluster, {}, {"copy": False})),
    },
    "dbscan": _both(Peer("cluster.DBSCAN", _cluster)),
    "agglomerative": {
        "fastcluster": Peer(
            "fastcluster.linkage_vector", _merge, {"linkage": "method", "n_clusters": None}
        )
    },
    # Its `n_iter` leaves out the 250 steps of exaggeration.
    "tsne": {
        "openTSNE": Peer("openTSNE.TSNE", _embed_by_opentsne, {"max_iter": None}, {"n_iter": 500})
    },
    "umap": {"umap-learn": Peer("umap.UMAP", _embed_by_umap, compiles=True)},
    "structure": {
        f"pyAgrum's {name}": Peer("pyagrum.BNLearner", partial(_learn_network, search))
        for name, search in [("MIIC", "useMIIC"), ("tabu", "useLocalSearchWithTabuList")]
    },
    "adaboost": _scikit(Peer("ensemble.AdaBoostClassifier", _classify)),
    "gradient-boosting": {
        "LightGBM": Peer(
            "lightgbm.LGBMClassifier", _classify_by_lightgbm, LIGHTGBM_NAMES, {"verbose": -1}
        ),
        "XGBoost": Peer(
            "xgboost.XGBClassifier", _classify_by_xgboost, XGBOOST_NAMES, XGBOOST_BY_LEAF
        ),
        **_scikit(
            Peer("ensemble.HistGradientBoostingClassifier", _classify, {"n_estimators": "max_iter"})
        ),
    },
    "knn": _both(Peer("neighbors.KNeighborsClassifier", _classify)),
    "logistic": _both(
        Peer("linear_model.LogisticRegression", _classify, {"c": "C"}, {"max_iter": 1000})
    ),
    "mlp": _scikit(Peer("neural_network.MLPClassifier", _classify, MLP_NAMES)),
    "kmeans": _both(Peer("cluster.KMeans", _cluster)),
    "gmm": _scikit(Peer("mixture.GaussianMixture", _cluster, {"n_clusters": "n_components"})),
    "spectral": _scikit(
        Peer("cluster.SpectralClustering", _cluster, {}, {"affinity": "nearest_neighbors"})
    ),
    # Its default is machine precision. This is where our solver stops on `f32` rows.
    "kernel-pca": _scikit(
        Peer("decomposition.KernelPCA", _embed, {}, {"eigen_solver": "arpack", "tol": 1e-5})
    ),
    "isomap": _scikit(Peer("manifold.Isomap", _embed)),
    "lle": _scikit(Peer("manifold.LocallyLinearEmbedding", _embed)),
    "network": {"pyAgrum": Peer("pyagrum.LazyPropagation", _infer)},
    "hmm": {
        "hmmlearn": Peer(
            "hmmlearn.hmm.CategoricalHMM",
            _decode,
            {"n_states": "n_components", "max_iter": "n_iter"},
            {"tol": -np.inf, "implementation": "scaling"},
        )
    },
    "cma-es": {"pycma": Peer("cma.CMAEvolutionStrategy", _search, {"function": None})},
    "csv": {"Polars": Peer("polars.read_csv", _read)},
    "parquet": {"pandas": Peer("pandas.read_parquet", _read)},
}


def main() -> None:
    fields = json.loads(sys.argv[1])
    peer = PEERS[fields["model"]][fields.pop("peer")]
    job = Job(**fields | {"folder": Path(fields["folder"])})
    # Loading a peer's libraries must count neither in its time nor against its repeats.
    make = peer.load()
    if peer.compiles:
        peer.warm_up(job, make)
    job.repeat(lambda: np.save(job.folder / "answer.npy", peer.run(job, make)))


if __name__ == "__main__":
    main()
