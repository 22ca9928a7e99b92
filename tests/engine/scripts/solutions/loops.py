"""The lab in plain loops, where `descend` leans on a function that comes after it."""

import torch


def predict(X, w, b):
    out = torch.zeros(len(X), 1, dtype=X.dtype)
    for i in range(len(X)):
        out[i, 0] = sum(X[i, j] * w[j, 0] for j in range(X.shape[1])) + b
    return out


def mse(prediction, y):
    n = len(y)
    misses = [y[i, 0] - prediction[i, 0] for i in range(n)]
    return sum(miss * miss for miss in misses) / n


def gradient(X, y, w, b):
    n, d = X.shape
    misses = (y - predict(X, w, b))[:, 0]
    dw, db = torch.zeros(d, 1, dtype=X.dtype), 0.0
    for i in range(n):
        pull = -2 * misses[i] / n
        for j in range(d):
            dw[j, 0] += pull * X[i, j]
        db += pull
    return dw, db


def descend(X, y, rate, steps):
    return descend_minibatch(X, y, rate, [torch.arange(len(X))] * steps)


def descend_autograd(X, y, rate, steps):
    w = torch.zeros(X.shape[1], 1, dtype=X.dtype, requires_grad=True)
    b = torch.zeros((), dtype=X.dtype, requires_grad=True)
    for _ in range(steps):
        mse(predict(X, w, b), y).backward()
        w = (w - rate * w.grad).detach().requires_grad_()
        b = (b - rate * b.grad).detach().requires_grad_()
    return w.detach(), b.item()


def descend_module(X, y, rate, steps):
    layer = torch.nn.Linear(X.shape[1], 1).double()
    for parameter in layer.parameters():
        parameter.data.fill_(0)
    optimizer = torch.optim.SGD(layer.parameters(), rate)
    for _ in range(steps):
        for i in range(len(X)):
            ((layer(X[i]) - y[i]) ** 2 / len(X)).backward()
        optimizer.step()
        layer.zero_grad()
    return layer.weight.detach().reshape(-1, 1), layer.bias.detach()


def descend_minibatch(X, y, rate, batches):
    w, b = torch.zeros(X.shape[1], 1, dtype=X.dtype), torch.tensor(0.0, dtype=X.dtype)
    for rows in batches:
        dw, db = gradient(X[rows], y[rows], w, b)
        w, b = w - rate * dw, b - rate * db
    return w, b


def standardize(train, other):
    for j in range(train.shape[1]):
        mean = sum(train[:, j]) / len(train)
        spread = (sum((train[:, j] - mean) ** 2) / len(train)) ** 0.5
        train[:, j] = (train[:, j] - mean) / spread
        other[:, j] = (other[:, j] - mean) / spread
    return train, other
