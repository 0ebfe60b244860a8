"""Arrays on their way to a target."""

import numpy as np
import pytest

from pca_conformance.worker.arrays import decode, encode
from pca_conformance.worker.copies import clone


@pytest.mark.parametrize("rows", [3, 3000, 600_000], ids=["inline", "file", "mapped file"])
def test_clone_of_a_received_array_is_its_own(tmp_path, rows):
    X = np.arange(4.0 * rows).reshape(rows, 4)
    received = decode(encode(X, str(tmp_path)))
    lent = clone(received)
    lent[-1] = -1
    assert not list(tmp_path.iterdir())
    assert np.array_equal(received, X)
    assert np.array_equal(clone(received), X)
    assert np.array_equal(clone(received[1:]), X[1:])


def test_file_of_another_size_is_refused(tmp_path):
    sent = encode(np.zeros((600_000, 4)), str(tmp_path))
    with pytest.raises(ValueError, match="reshape"):
        decode(sent | {"shape": [600_000, 3]})
