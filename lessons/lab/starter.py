"""The lab: linear regression in PyTorch.

Replace each `raise NotImplementedError` with your own code. Saving this file checks it again
while `tutor lab` is open, and `tutor lab check FILE` checks it from the shell.

Every tensor is float64, with these shapes:

    X (n, d)    y (n, 1)    w (d, 1)    b (), a single number

Every descent starts from zeros and returns (w, b). You may add functions of your own.
"""

import torch


def predict(X, w, b):
    """The predictions, of shape (n, 1)."""
    raise NotImplementedError


def mse(prediction, y):
    """The mean squared error, as a single number."""
    raise NotImplementedError


def gradient(X, y, w, b):
    """(dw, db) by the formulas, with the shapes of w and b."""
    raise NotImplementedError


def descend(X, y, rate, steps):
    """Batch gradient descent, using your `gradient`.

    To start from zeros: torch.zeros(X.shape[1], 1, dtype=X.dtype)
    """
    raise NotImplementedError


def borrowed_fit(X, y, rate, steps):
    """This one is written for you. It runs without complaint, and it is wrong. Repair it."""
    w = torch.zeros(X.shape[1], 1, dtype=X.dtype)
    b = torch.zeros((), dtype=X.dtype)
    for _ in range(steps):
        prediction = X @ w + b
        residual = y.flatten() - prediction
        r = residual.mean(dim=1, keepdim=True)
        w = w + rate * 2 * (X.T @ r) / len(X)
        b = b + rate * 2 * r.mean()
    return w, b


def descend_autograd(X, y, rate, steps):
    """The same descent, with the gradients from `backward()`."""
    raise NotImplementedError


def descend_module(X, y, rate, steps):
    """The same descent, with torch.nn.Linear and torch.optim.SGD."""
    raise NotImplementedError


def descend_minibatch(X, y, rate, batches):
    """One update for each tensor of row numbers in the list `batches`."""
    raise NotImplementedError


def standardize(train, other):
    """(train, other), with every column scaled by the mean and spread of `train`."""
    raise NotImplementedError
