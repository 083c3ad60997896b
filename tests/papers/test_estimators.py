import numpy as np
import pytest
from sklearn.datasets import make_blobs, make_moons
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from fogline.discovery.embedding.autoencoder import Autoencoder
from fogline.discovery.embedding.kmeans import SilhouetteKMeans
from fogline.discovery.forest import QuickForest
from fogline.discovery.ward import WardClusterer
from fogline.networks.network import Network
from fogline.networks.trainer import Trainer
from fogline.prediction.classifiers import (
    NetworkClassifier,
    linear_baseline,
    thesis_forest,
    thesis_network,
)
from thesis_recipe import same_partition


@parametrize_with_checks(
    [
        WardClusterer(),
        WardClusterer(linkage="euclidean", index="original"),
        SilhouetteKMeans(max_clusters=4, random_state=0),
        QuickForest(5, random_state=0),
        Autoencoder(steps=30, random_state=0),
        NetworkClassifier(learning_rate=0.01, max_epochs=3, random_state=0),
    ]
)
def test_scikit_learns_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("clusterer", [WardClusterer(), SilhouetteKMeans(random_state=0)])
def test_clusterers_count_planted_blobs_and_place_new_points(clusterer):
    X, truth = make_blobs(400, centers=10 * np.eye(5), random_state=0)
    if isinstance(clusterer, WardClusterer):
        clusterer.set_params(min_share=0.12)
    clusterer.fit(X[:300])
    assert same_partition(np.concatenate([clusterer.labels_, clusterer.predict(X[300:])]), truth)


def test_training_takes_the_same_steps_as_scikit_learns_adam():
    X, y = make_blobs(32, n_features=5, centers=3, cluster_std=6, random_state=0)
    network = Network.start([5, 8, 4, 3], np.random.default_rng(0))
    reference = MLPClassifier((8, 4), alpha=0, epsilon=1e-7, learning_rate_init=0.01, shuffle=False)
    reference.partial_fit(X, y, classes=[0, 1, 2])
    del reference._optimizer
    start = 0
    for layer in zip(reference.coefs_, reference.intercepts_, strict=True):
        for values in layer:
            values.flat[:] = network.parameters[start : start + values.size]
            start += values.size
    for _ in range(20):
        reference.partial_fit(X, y)
    Trainer(network, X, np.eye(3)[y], 0.01).train(np.tile(np.arange(32), (20, 1)))
    np.testing.assert_allclose(network.probabilities(X), reference.predict_proba(X), atol=1e-3)


def test_the_autoencoder_steps_down_its_numerical_gradient():
    X = np.random.default_rng(0).random((16, 4))
    network = Network.start([4, 5, 2, 5, 4], np.random.default_rng(1), code_layer=2)
    network.parameters[:] += 0.1
    before = network.parameters.copy()

    def loss(parameters):
        output = Network(network.widths, parameters.astype(np.float32), 2).probabilities(X)
        return -(X * np.log(output) + (1 - X) * np.log(1 - output)).sum()

    gradient = np.array([loss(before + h) - loss(before - h) for h in 1e-3 * np.eye(len(before))])
    Trainer(network, X, X, 0.01).train(np.arange(16)[None])
    clear = abs(gradient) > 5e-5
    assert clear.mean() > 0.5
    np.testing.assert_array_equal(
        np.sign(before - network.parameters)[clear], np.sign(gradient)[clear]
    )


@pytest.mark.parametrize("make", [thesis_forest, thesis_network, linear_baseline])
def test_classifiers_learn_and_repeat_themselves(make):
    X, y = make_blobs(300, n_features=40, centers=3, random_state=0)
    first, second = (make(1).fit(X[:200], y[:200]).predict_proba(X[200:]) for _ in range(2))
    np.testing.assert_array_equal(first, second)
    assert (first.argmax(axis=1) == y[200:]).all()


@pytest.mark.parametrize("options", [{}, {"max_samples": 100, "min_samples_leaf": 3}])
def test_the_quick_forest_is_scikit_learns(options):
    X, y = make_blobs(300, n_features=30, centers=3, cluster_std=12, random_state=0)
    ours, theirs = (
        kind(50, random_state=0, **options).fit(X[:200].round(), y[:200])
        for kind in (QuickForest, RandomForestClassifier)
    )
    # Rounding can settle a tie between two splits differently.
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=0.005)
    assert abs(ours.predict_proba(X[200:]) - theirs.predict_proba(X[200:])).mean() < 0.01


def test_the_network_stops_after_its_patience_or_its_last_epoch():
    X, y = make_moons(200, random_state=0)
    assert NetworkClassifier(stopping_delta=9, patience=2, random_state=0).fit(X, y).n_iter_ == 3
    assert NetworkClassifier(patience=50, max_epochs=5, random_state=0).fit(X, y).n_iter_ == 5
