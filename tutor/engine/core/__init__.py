"""The mathematics, in float64 PyTorch: one module for each of the five roles in the course.

`data` holds the examples, `model` predicts, `objective` scores, `optimizers` fits, and
`evaluation` judges a fit. The parameters are one vector, theta: the weights, then the bias.
"""
