"""The lab with einsum, updates in place, and the error taken as prediction minus target."""

import torch


def predict(X, w, b):
    return torch.einsum("nd,dk->nk", X, w).add(b)


def mse(prediction, y):
    error = prediction - y
    return torch.einsum("nk,nk->", error, error).div(y.numel())


def gradient(X, y, w, b):
    error = predict(X, w, b).sub(y)
    scale = 2 / X.shape[0]
    dw = scale * torch.einsum("nd,nk->dk", X, error)
    db = scale * torch.einsum("nk->", error)
    return dw, db


def descend(X, y, rate, steps):
    w, b = X.new_zeros(X.shape[1], 1), X.new_zeros(())
    while steps:
        dw, db = gradient(X, y, w, b)
        w.sub_(rate * dw), b.sub_(rate * db)
        steps -= 1
    return w, b


def descend_autograd(X, y, rate, steps):
    w, b = X.new_zeros(X.shape[1], 1).requires_grad_(), X.new_zeros(()).requires_grad_()
    for _ in range(steps):
        w.grad = b.grad = None
        (X @ w + b - y).square().mean().backward()
        w.data -= rate * w.grad
        b.data -= rate * b.grad
    return w.data, b.data


def descend_module(X, y, rate, steps):
    model = torch.nn.Sequential(torch.nn.Linear(X.shape[1], 1, dtype=torch.float64))
    with torch.no_grad():
        model[0].weight.zero_(), model[0].bias.zero_()
    optimizer = torch.optim.SGD(model.parameters(), lr=rate)
    for _ in range(steps):
        torch.nn.MSELoss()(model(X), y).backward()
        optimizer.step()
        optimizer.zero_grad(set_to_none=False)
    return model[0].weight.t(), model[0].bias.squeeze()


def descend_minibatch(X, y, rate, batches):
    w, b = X.new_zeros(X.shape[1], 1), X.new_zeros(())
    for rows in batches:
        slopes = gradient(X.index_select(0, rows), y.index_select(0, rows), w, b)
        for parameter, slope in zip((w, b), slopes, strict=True):
            parameter.add_(slope, alpha=-rate)
    return w, b


def standardize(train, other):
    spread, mean = torch.std_mean(train, dim=0, keepdim=True, correction=0)
    return train.sub_(mean).div_(spread), other.sub_(mean).div_(spread)
