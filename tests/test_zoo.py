"""The base is right, the sound implementations agree with it, and each fault really is one."""

from collections import Counter
from functools import cache

import numpy as np
import pytest
import scipy.stats
import sklearn.decomposition

from zoo import FAULTY, SOUND
from zoo.base import PCA
from zoo.witnesses import NEW, SPIKED, WITNESSES, X, gaussian

CAUSES = {
    "absolute-epsilon",
    "ascending",
    "covariance-before-centring",
    "divisor-1",
    "divisor-n",
    "float32-inside",
    "no-centring",
    "percent",
    "transposed",
    "unconverged",
    "whitening-by-variance",
}
# For these an exception is the fault. Any other must show a wrong value, so that a slip in the
# class cannot pass for the fault that it describes.
CRASHES = {
    "CrashesOnOneColumn",
    "CrashesOnReadOnly",
    "CrashesWhenSingular",
    "RefusesShortLastBatch",
}


@cache
def expected(witness):
    return WITNESSES[witness].observe(PCA)


def differences(cls, witness):
    observe, tolerance = WITNESSES[witness]
    right = expected(witness)
    return [
        name
        for name, seen in observe(cls).items()
        if seen.shape != right[name].shape
        or not np.abs(seen - right[name]).max() <= tolerance * np.abs(right[name]).max()
    ]


def is_shown_by(name, witness):
    try:
        return bool(differences(FAULTY[name], witness)) and name not in CRASHES
    except ValueError:
        return name in CRASHES


def test_base_matches_the_definition():
    model = PCA(2, whiten=True).fit(X)
    values, columns = np.linalg.eigh(np.cov(X, rowvar=False))
    kept = columns[:, :-3:-1] * np.sign(np.diag(model.components_ @ columns[:, :-3:-1]))
    covariance = (columns * np.r_[np.full(4, values[:4].mean()), values[4:]]) @ columns.T
    normal = scipy.stats.multivariate_normal(X.mean(axis=0), covariance)
    scores = (NEW - normal.mean) @ kept
    for seen, right in [
        (model.components_, kept.T),
        (model.explained_variance_ratio_, values[:-3:-1] / values.sum()),
        (model.singular_values_**2, values[:-3:-1] * (len(X) - 1)),
        (model.transform(NEW), scores / np.sqrt(values[:-3:-1])),
        (model.inverse_transform(model.transform(NEW)), scores @ kept.T + normal.mean),
        (model.get_covariance(), covariance),
        (model.get_precision(), np.linalg.inv(covariance)),
        (model.score_samples(NEW), normal.logpdf(NEW)),
    ]:
        np.testing.assert_allclose(seen, right, rtol=1e-10)


@pytest.mark.parametrize("wanted", ["mle", 0.5, 0.9])
def test_base_chooses_k_as_scikit_learn_does(wanted):
    for data in [SPIKED, *(gaussian(20 + 9 * seed, 7, seed) for seed in range(20))]:
        theirs = sklearn.decomposition.PCA(wanted, svd_solver="full").fit(data)
        assert PCA(wanted).fit(data).n_components_ == theirs.n_components_


@pytest.mark.parametrize("name", sorted(SOUND.keys() - {"Minimal"}))
def test_sound_agrees_on_every_witness(name):
    assert {w: found for w in WITNESSES if (found := differences(SOUND[name], w))} == {}


@pytest.mark.parametrize("witness", ["truncated", "wide", "tied", "bytes", "fit to nan", "count 7"])
def test_minimal_agrees_on_what_it_offers(witness):
    assert WITNESSES[witness].observe(SOUND["Minimal"])
    assert differences(SOUND["Minimal"], witness) == []


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", FAULTY)
def test_fault_has_a_witness(name):
    assert any(is_shown_by(name, witness) for witness in WITNESSES)


def test_each_cause_has_two_faults():
    counts = Counter(cls.cause for cls in FAULTY.values() if hasattr(cls, "cause"))
    assert counts.keys() == CAUSES
    assert min(counts.values()) >= 2
