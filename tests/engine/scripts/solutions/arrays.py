"""The parts of the lab that need no autograd, in NumPy."""

import numpy as np


def predict(X, w, b):
    return np.dot(X, w) + b


def mse(prediction, y):
    return np.mean((y - prediction) ** 2)


def gradient(X, y, w, b):
    r = y - predict(X, w, b)
    return -2 * X.T @ r / len(X), -2 * np.mean(r)


def descend(X, y, rate, steps):
    return descend_minibatch(X, y, rate, [np.arange(len(X))] * steps)


def descend_minibatch(X, y, rate, batches):
    w, b = np.zeros((X.shape[1], 1)), 0.0
    for rows in batches:
        dw, db = gradient(X[rows], y[rows], w, b)
        w -= rate * dw
        b -= rate * db
    return w, b


def standardize(train, other):
    mean, spread = np.mean(train, axis=0), np.std(train, axis=0)
    return (train - mean) / spread, (other - mean) / spread
