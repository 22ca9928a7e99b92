"""A terminal tutor for linear regression and gradient descent."""
