import tracemalloc

import numpy as np
import pytest
from scipy.cluster.hierarchy import cophenet, fcluster, is_valid_linkage, linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import normalize

from fogline.discovery.distances import between, points_for
from fogline.discovery.indices import explained_variance, modified_dunn, original_dunn, silhouettes
from fogline.discovery.linkage import check_linkage, ward
from fogline.discovery.linkage.tree import cuts
from fogline.errors import UsageError
from thesis_recipe import modified_dunn as plain_dunn
from thesis_recipe import same_partition

SCIPY_DISTANCES = {
    "cosine": lambda X: pdist(X, "cosine"),
    "chord": lambda X: pdist(normalize(X)),
    "euclidean": pdist,
    "manhattan": lambda X: pdist(X, "cityblock"),
}


def patchy(rows, seed=0):
    """Columns from dense to nearly empty, as in games."""
    rng = np.random.default_rng(seed)
    return rng.random((rows, 30)) * (rng.random((rows, 30)) < np.linspace(1.2, 0.02, 30))


@pytest.mark.parametrize("name", SCIPY_DISTANCES)
@pytest.mark.parametrize("rows", [2, 3, 26, 2100])
def test_the_tree_is_scipys(name, rows):
    X = patchy(rows)
    np.testing.assert_allclose(ward(X, name), linkage(SCIPY_DISTANCES[name](X), "ward"), atol=1e-9)


@pytest.mark.parametrize("name", SCIPY_DISTANCES)
def test_equal_rows_weigh_as_many(name):
    X = patchy(60)[np.random.default_rng(1).integers(60, size=400)]
    expected = linkage(SCIPY_DISTANCES[name](X), "ward")
    np.testing.assert_allclose(cophenet(ward(X, name)), cophenet(expected), atol=1e-7)


def test_groups_too_tight_for_single_precision_are_still_exact():
    rng = np.random.default_rng(2)
    X = rng.normal(size=(3, 8)).repeat(150, axis=0) + rng.normal(0, 1e-5, (450, 8))
    np.testing.assert_allclose(ward(X, "euclidean"), linkage(X, "ward"), rtol=1e-6)


@pytest.mark.parametrize("name", ["euclidean", "manhattan"])
@pytest.mark.parametrize("X", [np.indices((7, 7, 7)).reshape(3, -1).T, np.eye(40), np.ones((5, 2))])
def test_ties_everywhere_end_in_a_valid_tree(name, X):
    tree = ward(X.astype(float), name)
    assert is_valid_linkage(tree)
    # However ties fall, the merges' costs add up to the whole sum of squares.
    total = np.square(SCIPY_DISTANCES[name](X)).sum() / len(X)
    assert np.square(tree[:, 2]).sum() / 2 == pytest.approx(total)


def test_chord_never_holds_a_matrix():
    X = patchy(6000)
    ward(X[:50], "chord")
    tracemalloc.start()
    ward(X, "chord")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * len(X) ** 2 / 8


def test_a_matrix_beyond_memory_is_refused_naming_chord():
    with pytest.raises(UsageError, match="chord"):
        check_linkage("cosine", 5_000_000)
    check_linkage("chord", 5_000_000)


def test_a_row_of_zeros_is_unlike_all_others():
    points = points_for(np.array([[0.0, 0], [0, 0], [1, 2]]), "cosine")
    np.testing.assert_allclose(between(points[:1], points, "cosine"), [[0, 0, 1]])


def test_cuts_are_scipys_numbered_by_size():
    tree = ward(patchy(300))
    for clusters, labels in enumerate(cuts(tree, 20), 1):
        assert same_partition(labels, fcluster(tree, clusters, "maxclust"))
        assert (np.diff(np.bincount(labels)) <= 0).all()


def test_cuts_never_part_equal_rows():
    assert len(cuts(ward(np.eye(3).repeat(10, axis=0)), 20)) == 3


@pytest.mark.parametrize("distance", ["cosine", "euclidean", "manhattan"])
def test_dunns_indices_match_their_definitions(distance):
    X = patchy(800)
    points, partitions = points_for(X, distance), cuts(ward(X, distance), 7)[1:]
    matrix = squareform(SCIPY_DISTANCES[distance](X))
    expected = [plain_dunn(matrix, labels) for labels in partitions]
    np.testing.assert_allclose(modified_dunn(points, partitions, distance), expected)
    together = [labels[:, None] == labels for labels in partitions]
    expected = [matrix[~same].min() / matrix[same].max() for same in together]
    np.testing.assert_allclose(original_dunn(points, partitions, distance), expected)


def test_silhouettes_are_scikit_learns_without_the_noise():
    X, rng = patchy(800), np.random.default_rng(3)
    noisy, lonely = rng.integers(-1, 4, len(X)), np.minimum(np.arange(len(X)), 2)
    partitions = [cuts(ward(X), 5)[-1], noisy, lonely]
    expected = [silhouette_score(X[labels >= 0], labels[labels >= 0]) for labels in partitions]
    found = silhouettes(X, [*partitions, np.zeros(len(X), int), np.full(len(X), -1)])
    np.testing.assert_allclose(found, [*expected, np.nan, np.nan], atol=1e-9)


def test_explained_variance_is_that_between_clusters():
    X, labels = np.array([[0.0], [2], [4], [6], [99]]), np.array([0, 0, 1, 1, -1])
    assert explained_variance(X, labels) == pytest.approx(16 / 20)
