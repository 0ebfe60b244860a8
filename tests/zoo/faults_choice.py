"""Faults in the choice of k."""

import numpy as np

from zoo import minka
from zoo.base import PCA


class FractionOneShort(PCA):
    """A fraction stops before the component that reaches it."""

    def _fraction_count(self, variances, fraction):
        return max(super()._fraction_count(variances, fraction) - 1, 1)


class FractionOneOver(PCA):
    """A fraction keeps one component too many."""

    def _fraction_count(self, variances, fraction):
        return super()._fraction_count(variances, fraction) + 1


class FractionNearest(PCA):
    """A fraction picks the closest running total, even one that falls short."""

    def _fraction_count(self, variances, fraction):
        return np.abs(np.cumsum(self._ratios(variances)) - fraction).argmin() + 1


class FractionOfSingularValues(PCA):
    """A fraction is applied to singular values."""

    def _fraction_count(self, variances, fraction):
        return super()._fraction_count(np.sqrt(variances), fraction)


class FractionOfColumns(PCA):
    """A fraction is read as a share of the components."""

    def _fraction_count(self, variances, fraction):
        return np.ceil(fraction * len(variances))


class FractionWithSlack(PCA):
    """A running total within 1e-5 of the fraction is taken to reach it."""

    def _fraction_count(self, variances, fraction):
        return super()._fraction_count(variances, fraction - 1e-5)


class CountIgnored(PCA):
    """A count is validated and then every component is kept."""

    def _given_count(self, variances, count):
        super()._given_count(variances, count)
        return len(variances)


class CountCappedBelowFull(PCA):
    """Asking for every component silently gives one fewer, as a Lanczos solver would."""

    def _given_count(self, variances, count):
        return min(super()._given_count(variances, count), max(len(variances) - 1, 1))


class ReportsRequestedCount(PCA):
    """After a fraction or 'mle', n_components_ is the number available, not the number kept."""

    def _store(self, squares, vectors):
        super()._store(squares, vectors)
        if not isinstance(self.n_components, int | np.integer):
            self.n_components_ = len(squares)


class MleOneShort(PCA):
    """'mle' returns the position of the best rank in a list that starts at rank 1."""

    def _mle_count(self, variances):
        return max(super()._mle_count(variances) - 1, 1)


class MleOnSingularValues(PCA):
    """'mle' is given singular values for variances."""

    def _mle_count(self, variances):
        return super()._mle_count(np.sqrt(variances))


class MleAbsoluteFloor(PCA):
    """'mle' takes variances under 1e-15 for null, so k depends on the units."""

    cause = "absolute-epsilon"

    def _mle_count(self, variances):
        floor = max(1e-15, self._rounding() * variances[0])
        return minka.dimension(variances, self.n_samples_, floor)


class MleKeepsNullComponents(PCA):
    """On data that lies in a subspace, 'mle' goes on into the null space."""

    def _mle_count(self, variances):
        in_subspace = variances[-2] < 1e-20 * variances[0]
        return len(variances) - 1 if in_subspace else super()._mle_count(variances)
