"""scikit-learn's own checks, with only the excuses that it has for its own class."""

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.utils import all_estimators, estimator_checks
from sklearn.utils._test_common.instance_generator import _get_expected_failed_checks

import learnable
from learnable._declarations import DECLARATIONS

THEIRS = dict(all_estimators())
NAMES = sorted(DECLARATIONS)

# These save time, as scikit-learn's own settings for these checks do.
QUICK = {
    "n_estimators": {"n_estimators": 5},
    "max_bins": {"max_iter": 5, "min_samples_leaf": 5},
    "hidden_layer_sizes": {"max_iter": 100},
    "n_clusters": {"n_clusters": 2, "n_init": 2},
    "perplexity": {"perplexity": 2, "max_iter": 30},
    "handle_unknown": {"handle_unknown": "ignore"},
}
VARIANTS = [
    ("SVC", {"kernel": "precomputed"}),
    ("SVC", {"probability": True}),
    ("LogisticRegression", {"solver": "saga", "l1_ratio": 0.5, "tol": 1e-10}),
    ("TweedieRegressor", {"power": 1.5}),
    ("KMeans", {"init": "random"}),
    ("StandardScaler", {"with_mean": False}),
    ("SimpleImputer", {"strategy": "median", "add_indicator": True}),
]

pytestmark = pytest.mark.filterwarnings("ignore")


def quick(name, **params):
    estimator = getattr(learnable, name)(n_jobs=1)
    for sign, settings in QUICK.items():
        if sign in estimator.get_params():
            known = estimator.get_params()
            estimator.set_params(**{key: it for key, it in settings.items() if key in known})
    return estimator.set_params(**params)


@pytest.mark.parametrize(("name", "params"), [(name, {}) for name in NAMES] + VARIANTS, ids=str)
def test_check_estimator(name, params):
    excused = _get_expected_failed_checks(THEIRS[name](**params))
    results = estimator_checks.check_estimator(
        quick(name, **params), expected_failed_checks=excused, on_fail=None
    )
    failed = {it["check_name"]: it["exception"] for it in results if it["status"] == "failed"}
    assert not failed
    assert sum(it["status"] == "passed" for it in results) > 30


@pytest.mark.parametrize("name", NAMES)
def test_the_checks_of_frames_and_names(name):
    estimator = quick(name)
    estimator_checks.check_dataframe_column_names_consistency(name, estimator)
    if hasattr(estimator, "transform"):
        estimator_checks.check_transformer_get_feature_names_out(name, estimator)
        estimator_checks.check_transformer_get_feature_names_out_pandas(name, estimator)
        estimator_checks.check_get_feature_names_out_error(name, estimator)
        estimator_checks.check_set_output_transform_pandas(name, estimator)


@pytest.mark.parametrize("name", NAMES)
def test_a_class_has_set_output_where_its_counterpart_does(name):
    assert hasattr(getattr(learnable, name)(), "set_output") == hasattr(
        THEIRS[name](), "set_output"
    )


def test_a_pipeline_that_ends_in_tsne_gives_a_frame():
    steps = make_pipeline(learnable.StandardScaler(), quick("TSNE")).set_output(transform="pandas")
    coordinates = steps.fit_transform(np.random.default_rng(0).random((20, 3)))
    assert list(coordinates.columns) == ["tsne0", "tsne1"]
