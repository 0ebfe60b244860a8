"""Problems, observations, truth, bounds, and the types that features, checks and reports fill."""
