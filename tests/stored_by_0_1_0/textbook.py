import numpy as np


def pca(X):
    X = np.asarray(X, float)
    mean = X.mean(axis=0)
    return np.linalg.eigh(X.T @ X / len(X) - np.outer(mean, mean))[:]
