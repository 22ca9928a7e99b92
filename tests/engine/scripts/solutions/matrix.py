"""The lab in matrix form, with each function built on the ones before it."""

import torch


def predict(X, w, b):
    return X @ w + b


def mse(prediction, y):
    r = y - prediction
    return (r**2).sum() / len(y)


def gradient(X, y, w, b):
    r = y - predict(X, w, b)
    factor = -2 / len(X)
    dw = factor * X.T @ r
    db = factor * r.sum()
    return dw, db


def zeros(X, **options):
    return torch.zeros(X.shape[1], 1, dtype=X.dtype, **options), torch.zeros(
        (), dtype=X.dtype, **options
    )


def descend(X, y, rate, steps):
    w, b = zeros(X)
    for _ in range(steps):
        dw, db = gradient(X, y, w, b)
        w, b = w - rate * dw, b - rate * db
    return w, b


def borrowed_fit(X, y, rate, steps):
    return descend(X, y, rate, steps)


def descend_autograd(X, y, rate, steps):
    w, b = zeros(X, requires_grad=True)
    for _ in range(steps):
        mse(predict(X, w, b), y).backward()
        with torch.no_grad():
            w -= rate * w.grad
            b -= rate * b.grad
            w.grad.zero_(), b.grad.zero_()
    return w, b


def descend_module(X, y, rate, steps):
    layer = torch.nn.Linear(X.shape[1], 1, dtype=X.dtype)
    torch.nn.init.zeros_(layer.weight)
    torch.nn.init.zeros_(layer.bias)
    optimizer = torch.optim.SGD(layer.parameters(), lr=rate)
    for _ in range(steps):
        optimizer.zero_grad()
        mse(layer(X), y).backward()
        optimizer.step()
    return layer.weight.T, layer.bias[0]


def descend_minibatch(X, y, rate, batches):
    w, b = zeros(X)
    for rows in batches:
        slope_w, slope_b = gradient(X[rows], y[rows], w, b)
        w, b = w - rate * slope_w, b - rate * slope_b
    return w, b


def standardize(train, other):
    mean, spread = train.mean(dim=0), train.std(dim=0)
    return (train - mean) / spread, (other - mean) / spread
