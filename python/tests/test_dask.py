"""Fits and predictions on a cluster of separate processes."""

import _thread
import gc
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from conftest import customers
from distributed import Client, LocalCluster

import learnable
import learnable.dask

pytestmark = pytest.mark.filterwarnings(
    "ignore:the loss was still falling", "ignore:Port 8787 is already in use"
)

QUICK = {"model": "gradient-boosting", "set": {"n_estimators": 20, "max_leaf_nodes": 4}}
ENDLESS = {"model": "gradient-boosting", "set": {"n_estimators": 10**6, "early_stopping": False}}


def cluster(workers):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        memory_limit="2GB",
    )


@pytest.fixture(scope="module")
def client():
    with cluster(3) as local, Client(local) as client:
        yield client


@pytest.fixture(scope="module")
def rows(train):
    return dd.from_pandas(train, npartitions=5)


def error(model, frame):
    return np.mean(model.predict(frame) != frame.churn)


def soon(holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def fitting(client):
    """The number of workers that are in a fit."""
    return sum(client.run(lambda dask_worker: bool(dask_worker.state.long_running)).values())


def is_clean(client):
    def traces(dask_worker):
        names = [*dask_worker.extensions, *dask_worker.handlers]
        return [it for it in names if "learnable" in it] or list(dask_worker.state.tasks)

    gc.collect()
    held = client.run_on_scheduler(
        lambda dask_scheduler: [*dask_scheduler.tasks, *dask_scheduler.task_metadata]
    )
    return set(held) <= {"cluster-manager-info"} and not any(client.run(traces).values())


@pytest.mark.parametrize("form", ["parquet", "persisted", "filtered", "shuffled", "sorted", "lone"])
def test_any_frame_gives_a_certified_model(client, train, later, rows, tmp_path, form):
    rows.to_parquet(tmp_path / "rows")
    frame = {
        "parquet": lambda: dd.read_parquet(tmp_path / "rows"),
        "persisted": rows.persist,
        "filtered": lambda: rows[rows.index.to_series() >= 300].astype({"plan": "category"}),
        "shuffled": lambda: rows.shuffle("plan").set_index("calls"),
        "sorted": lambda: rows.sort_values("churn"),
        "lone": lambda: rows.shuffle("calls", npartitions=1),
    }[form]()
    with pytest.warns(learnable.Remark, match="leaving out `customer`"):
        model = learnable.dask.fit(frame, "churn", certify=True, **QUICK)
    assert model.summary.rows == len(frame) and list(model.classes) == ["no", "yes"]
    assert error(model, later) < min(model.certificate.bound, 0.16)
    assert (model.summary.cluster.workers == 1) == (form == "lone")

    model.save(tmp_path / "churn.model")
    assert error(learnable.load(tmp_path / "churn.model"), later) == error(model, later)
    assert model.explain(later[:3]).shape[0] == 3
    del frame
    soon(lambda: is_clean(client))


def test_values_may_come_beside_the_rows(client, train, rows):
    family, codes = rows.customer.str[:-1], (rows.churn == "yes").astype(int).astype(str)
    weights = rows.calls + 1.0
    frame = rows[["age", "plan"]]
    model = learnable.dask.fit(frame, codes, weights=weights, group=family, certify=True, **QUICK)
    assert list(model.classes) == ["0", "1"]
    assert (model.certificate.group, model.certificate.weighted) == ("customer", True)
    assert model.certificate.scored_rows == 10 * model.certificate.groups


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_targets_from_other_files_meet_their_own_rows_or_are_refused(client, tmp_path, form):
    x = np.random.default_rng(0).random(600)
    table = pd.DataFrame({"x": x, "y": 2 * x} | {f"unused{at}": x for at in range(8)})

    def read(folder, *ends):
        (tmp_path / folder).mkdir()
        for number, rows in enumerate(np.split(np.arange(600), ends)):
            write = getattr(table.iloc[rows], f"to_{form}")
            write(tmp_path / folder / f"{number}.{form}", index=False)
        return getattr(dd, f"read_{form}")(f"{tmp_path / folder}/*.{form}")

    rows = read("rows", 200, 400)[["x"]]
    model = learnable.dask.fit(rows, read("alike", 200, 400).y, model="least-squares")
    np.testing.assert_allclose(model.predict({"x": [0.0, 1.0]}), [0, 2], atol=1e-9)
    for target in [read("whole").y, read("shifted", 300, 500).y]:
        with pytest.raises(ValueError, match="`target` is not cut into the same partitions"):
            learnable.dask.fit(rows, target, model="least-squares")


def test_text_means_the_same_in_every_partition(client, train):
    users = [str(10**18 + row % 200 * 7919) for row in range(1199)] + ["guest"]
    grades = np.repeat(["None", "Mild", "Severe"], 400)
    frame = dd.from_pandas(train[["age"]].assign(user=users, grade=grades), npartitions=3)
    model = learnable.dask.fit(frame, "grade", group="user", certify=True, model="lda")
    assert (list(model.classes), model.summary.rows) == (["Mild", "None", "Severe"], 1200)
    assert model.certificate.groups == 101
    with pytest.raises(ValueError, match="may be a class or a gap"):
        learnable.dask.fit(frame[["age", "grade"]].replace("None", "NA"), "grade", model="lda")


def test_partitions_that_one_worker_holds_are_shared_out(client, rows):
    holder = min(client.nthreads())
    parts = client.compute(rows.to_delayed(), workers=[holder])
    model = learnable.dask.fit(dd.from_delayed(parts, rows._meta), "churn", **QUICK)
    assert (model.summary.rows, model.summary.cluster.workers) == (1200, 3)
    assert sum(map(len, client.gather(parts))) == 1200


def test_arrays(client, blobs):
    X, y = blobs
    chunked = da.from_array(X, chunks=(250, 2))
    model = learnable.dask.fit(chunked, da.from_array(y, chunks=100), model="logistic")
    alone = learnable.fit(X, y, model="logistic")
    shares = learnable.dask.predict_proba(model, chunked)
    np.testing.assert_allclose(shares.compute(), alone.predict_proba(X), atol=1e-3)
    np.testing.assert_array_equal(learnable.dask.predict(model, chunked), model.predict(X))

    gappy = X.copy()
    gappy[-1, 0] = np.nan
    model = learnable.dask.fit(da.from_array(gappy, chunks=200), X.sum(axis=1), model="ridge")
    expected = learnable.fit(gappy, X.sum(axis=1), model="ridge").predict(gappy)
    np.testing.assert_allclose(model.predict(gappy), expected, atol=1e-6)

    model = learnable.dask.fit(chunked, model="kmeans", set={"n_clusters": 3})
    assert set(learnable.dask.predict(model, chunked).compute()) == {0, 1, 2}


def test_predictions_are_lazy_and_keep_the_index(client, train, later):
    model, new = learnable.fit(train, "churn", **QUICK), later.set_index("customer").sort_index()
    kept = new[new.index >= new.index[600]]
    frame = dd.from_pandas(new, npartitions=4)
    frame = frame[frame.index.to_series() >= new.index[600]]
    labels, shares = (
        learnable.dask.predict(model, frame),
        learnable.dask.predict_proba(model, frame),
    )
    assert isinstance(labels, dd.Series) and list(shares.columns) == ["no", "yes"]
    assert labels.compute().to_dict() == dict(zip(kept.index, model.predict(kept), strict=True))
    np.testing.assert_array_equal(shares.compute(), model.predict_proba(kept))
    with pytest.raises(ValueError, match="the model needs `age`"):
        learnable.dask.predict(model, frame.drop(columns="age"))

    flags = frame.assign(churn=frame.churn == "yes")
    model = learnable.dask.fit(flags, "churn", certify=True, require="error=0.1", **QUICK)
    labels = learnable.dask.predict(model, frame).compute()
    assert labels.dtype == "boolean" and 0 < labels.isna().mean() < 1

    model = learnable.dask.fit(frame, "age", certify=True, **QUICK)
    ends = learnable.dask.predict_interval(model, frame).compute()
    np.testing.assert_array_equal(ends[["lower", "upper"]], model.predict_interval(kept))


def test_searches_give_the_model_of_one_machine(client, train, tmp_path):
    def file(model):
        model.save(tmp_path / "it.model")
        return (tmp_path / "it.model").read_bytes()

    search = {"model": "svm", "grid": {"c": [0.1, 1, 10]}, "certify": True, "seed": 3}
    alone = learnable.tune(train, "churn", **search)
    for data in (train, dd.from_pandas(train, npartitions=4)):
        spread = learnable.dask.tune(data, "churn", **search)
        assert (file(spread), spread.summary.tuning) == (file(alone), alone.summary.tuning)
        assert spread.summary.cluster.messages > 0
    few = train[["age", "plan", "churn"]][:150]
    spread = learnable.dask.fit(dd.from_pandas(few, npartitions=2), "churn")
    assert file(spread) == file(learnable.fit(few, "churn"))
    soon(lambda: is_clean(client))


def test_a_search_heeds_a_nameless_index_of_dates(client, train):
    dated = train.drop(columns="signup").set_axis(pd.date_range("2020", periods=len(train)))
    search = {"model": "tree", "grid": {"max_depth": [1, 2]}, "certify": True}
    spread = learnable.dask.tune(dd.from_pandas(dated, npartitions=3), "churn", **search)
    assert spread.certificate == learnable.tune(dated, "churn", **search).certificate
    assert spread.certificate != learnable.tune(dated.reset_index(drop=True), **search).certificate


def test_refusals(client, train, rows):
    for options, message in [
        ({"model": "svm"}, "svm needs all rows in one process; these do not: .*gradient-boosting"),
        ({"budget": 5}, "`budget=` cannot be kept"),
        ({"certify": True, "by": "plan", **QUICK}, "`by=` needs all rows"),
    ]:
        with pytest.raises(ValueError, match=message):
            learnable.dask.fit(rows, "churn", **options)
    with pytest.raises(TypeError, match="sead"):
        learnable.dask.fit(rows, "churn", sead=1, **QUICK)
    with pytest.raises(TypeError, match="use `learnable.fit`"):
        learnable.dask.fit(train, "churn", **QUICK)
    huge = da.zeros((10**7, 100), chunks=(10**4, 100))
    with pytest.raises(MemoryError, match='Fit `model="gradient-boosting"`'):
        learnable.dask.fit(huge, da.zeros(10**7, chunks=10**4))


def test_a_fault_in_one_partition_is_the_error(client, train, rows):
    def broken(part):
        if 700 in part.index:
            raise ZeroDivisionError("in the user's own code")
        return part

    for frame in (rows, rows.shuffle("calls")):
        with pytest.raises(ZeroDivisionError, match="the user's own code"):
            learnable.dask.fit(frame.map_partitions(broken, meta=rows._meta), "churn", **QUICK)
    infinite = rows.assign(age=rows.age.mask(rows.index.to_series() == 700, np.inf))
    with pytest.raises(ValueError, match="partition 2, row 221: column `age`"):
        learnable.dask.fit(infinite, "churn", **QUICK)
    unsteady = rows.map_partitions(lambda it: it.sample(frac=1), meta=rows._meta)
    with pytest.raises(ValueError, match="had other rows, or another order"):
        learnable.dask.fit(unsteady, "churn", certify=True, **QUICK)
    soon(lambda: is_clean(client))


def test_fits_run_side_by_side_and_repeat(client, later, rows):
    with ThreadPoolExecutor(3) as pool:
        models = list(pool.map(lambda _: learnable.dask.fit(rows, "churn", **QUICK), range(3)))
    assert len({model.predict_proba(later).tobytes() for model in models}) == 1


def test_ctrl_c_stops_the_workers(client, rows):
    def interrupt():
        soon(lambda: fitting(client) == 3)
        _thread.interrupt_main()

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        learnable.dask.fit(rows, "churn", **ENDLESS)
    soon(lambda: is_clean(client))
    assert learnable.dask.fit(rows, "churn", **QUICK).summary.rows == 1200


def test_a_client_that_leaves_stops_the_workers(client, rows):
    with ThreadPoolExecutor(1) as pool:
        with Client(client.scheduler.address, set_as_default=False) as other:
            fit = pool.submit(learnable.dask.fit, rows, "churn", client=other, **ENDLESS)
            soon(lambda: fitting(client) == 3)
        assert fit.exception() is not None
    soon(lambda: is_clean(client))


def test_a_killed_worker_fails_the_fit(client):
    rows = dd.from_pandas(customers(3000), npartitions=3)
    victim = max(client.run(os.getpid).values())
    with ThreadPoolExecutor(1) as pool:
        fit = pool.submit(learnable.dask.fit, rows, "churn", client=client, **ENDLESS)
        soon(lambda: fitting(client) == 3)
        os.kill(victim, 9)
        with pytest.raises(learnable.dask.WorkerLost, match="was lost"):
            fit.result(timeout=60)
    client.wait_for_workers(3)
    soon(lambda: is_clean(client))
    assert learnable.dask.fit(rows, "churn", **QUICK).summary.rows == 3000
