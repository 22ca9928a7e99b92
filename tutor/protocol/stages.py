"""The stages of the calculation by hand: the places where a mistake can change a value."""

from enum import StrEnum, auto


class Stage(StrEnum):
    """A stage that a quantity stands for is also the property of `Working` that works it out."""

    # Which examples are added up, and what stands in front of the sum
    COUNTED = auto()
    COUNT = auto()
    PER_COUNT = auto()
    AVERAGED_AGAIN = auto()
    NO_AVERAGE = auto()
    HALF = auto()

    # Sums of the data, and the best line
    SUM_X = auto()
    SUM_Y = auto()
    XX = auto()
    XY = auto()
    SUM_XX = auto()
    SUM_XY = auto()
    MEAN_X = auto()
    MEAN_Y = auto()
    SXX = auto()
    SXY = auto()
    SYY = auto()
    CORRELATION = auto()
    R_SQUARED = auto()
    BEST_W = auto()
    LINE_AT_MEAN = auto()
    BEST = auto()
    CURVATURE = auto()
    STABLE_RATE = auto()

    # The loss
    ADDED_BIAS = auto()
    PREDICTION = auto()
    RESIDUAL = auto()
    MEAN_RESIDUAL = auto()
    SQUARE = auto()
    SUM_OF_SQUARES = auto()
    LOSS_FACTOR = auto()
    LOSS = auto()
    RMSE = auto()
    MAE = auto()
    EXAMPLE_LOSS = auto()
    LAST_EXAMPLE_LOSS = auto()
    CENTRAL = auto()

    # The gradient
    SAMPLED = auto()
    R_IN_GRADIENT = auto()
    RX = auto()
    SUM_RX = auto()
    SUM_R = auto()
    INNER_DERIVATIVE = auto()
    POWER_RULE = auto()
    GRADIENT_FACTOR = auto()
    SLOPES = auto()
    GRADIENT = auto()

    # The update
    RATE = auto()
    DIRECTION = auto()
    OLD_VALUE = auto()
    STEP = auto()
    X_REST = auto()
    SUM_X_REST = auto()
    WEIGHT_FOR_BIAS = auto()
    UPDATED = auto()
