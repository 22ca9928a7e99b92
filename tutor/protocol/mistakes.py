"""What each mistake is called and what is said about it. No PyTorch here.

The change that a mistake makes to the calculation is in `tutor.engine.marking.catalogue`.
"""

from typing import NamedTuple


class Mistake(NamedTuple):
    id: str
    description: str  # one line, for the manual and for summaries of a class
    cause: str  # completes "You get 8 if …"
    question: str  # leads the learner to see it, without giving the answer away
    question_in_code: str = ""  # takes the place of `question` where code needs another


# Likeliest first: of two mistakes that explain an answer equally well, the earlier is named.
_MISTAKES = (
    Mistake(
        "sign",
        "A minus sign is lost, or the residual is taken as ŷ − y.",
        "a minus sign is lost",
        "The residual is r = y − ŷ. When ŷ goes up, which way does r go?",
    ),
    Mistake(
        "sum",
        "The terms are added and not divided by n.",
        "the terms are added up but not averaged",
        "How many examples are there, and where does that number come in?",
    ),
    Mistake(
        "no-two",
        "The 2 that comes from differentiating r² is left out.",
        "the 2 from the power rule is left out",
        "What is the derivative of r² with respect to r?",
    ),
    Mistake(
        "half",
        "A ½ is put in front of a loss that has none.",
        "a ½ is put in front, a convention that some books use",
        "That is not in use here. What stands in front of the sum in this formula?",
    ),
    Mistake(
        "no-half",
        "The ½ is left out of a loss that has one.",
        "the ½ in front of the loss is left out",
        "It is only a convention, but this problem uses it. Where does it go?",
    ),
    Mistake(
        "mean",
        "Something that is not an average is divided by n.",
        "it is divided by n, although nothing is averaged here",
        "Does the formula for this one have a 1/n in it?",
    ),
    Mistake(
        "uphill",
        "The step is added instead of subtracted.",
        "the step is added instead of subtracted",
        "The gradient points to where the loss rises. Which way do you want to go?",
    ),
    Mistake(
        "no-x",
        "The factor x is left out of the derivative for w.",
        "the factor x is left out",
        "When w grows by 1, by how much does the prediction w·x + b grow?",
    ),
    Mistake(
        "x-in-bias",
        "The derivative for b is given a factor x.",
        "∂L/∂b is given a factor x",
        "When b grows by 1, by how much does the prediction w·x + b grow?",
    ),
    Mistake(
        "no-bias",
        "The prediction leaves out b.",
        "the prediction leaves out b",
        "What are the two parts of ŷ?",
    ),
    Mistake(
        "bracket",
        "b has the wrong sign, as in y − w·x + b.",
        "b gets the wrong sign, as it does in r = y − w·x + b",
        "The prediction is w·x + b, and all of it is subtracted from y. Where do the brackets go?",
    ),
    Mistake(
        "unsquared",
        "The residuals are not squared.",
        "the residuals are not squared",
        "What is done to each residual, so that misses above and below cannot cancel?",
    ),
    Mistake(
        "root",
        "MSE is given for RMSE, or RMSE for MSE.",
        "MSE and RMSE are mixed up",
        "Which of the two ends with a square root, and which is wanted here?",
    ),
    Mistake(
        "absolute",
        "The residuals' sizes are used instead of their squares.",
        "the residuals' sizes are used instead of their squares",
        "That is a fair score too, but not this one. What does the S in MSE stand for?",
    ),
    Mistake(
        "negative-square",
        "The square of a negative residual stays negative.",
        "the square of a negative residual stays negative",
        "What is a negative number times itself? A calculator needs brackets for that.",
    ),
    Mistake(
        "square-of-sum",
        "The residuals are added first and squared afterwards.",
        "the residuals are added first and squared afterwards",
        "In Σr², which comes first, the squaring or the adding?",
    ),
    Mistake(
        "swapped",
        "The entries for w and b change places.",
        "the entries for w and b change places",
        "The order is (w, b). Which of the two is tied to x?",
    ),
    Mistake(
        "no-rate",
        "The learning rate is left out of the step.",
        "the learning rate is left out",
        "The gradient gives the direction. What sets the length of the step?",
    ),
    Mistake(
        "step-only",
        "The step is taken as the new value.",
        "the step is taken as the new value",
        "The step says how far to move. Where does the move start from?",
    ),
    Mistake(
        "no-step",
        "A parameter is not updated.",
        "the parameter does not move",
        "An update starts from the old value. What is then taken away from it?",
        "backward() only fills .grad. Which line moves w and b, and is .grad still filled then?",
    ),
    Mistake(
        "rate-slip",
        "The learning rate is out by a power of ten.",
        "the learning rate is out by a power of ten",
        "Look at η again. Where is its decimal point?",
    ),
    Mistake(
        "sequential",
        "A derivative is taken after another parameter has already moved.",
        "a derivative is worked out after another parameter has already moved",
        "A gradient belongs to one point. At which point should all its derivatives be taken?",
    ),
    Mistake(
        "stale-weight",
        "In a coordinate sweep, b is solved with the old w.",
        "b is solved with the old w",
        "A sweep has just improved w. Which w should the solve for b build on?",
    ),
    Mistake(
        "stale-loss",
        "The loss after an update is still that of the old parameters.",
        "the loss is still that of the old w and b",
        "The line has moved. What are its residuals now?",
    ),
    Mistake(
        "product-of-sums",
        "Columns are added up first and multiplied afterwards.",
        "things are added up first and multiplied afterwards",
        "Each example has its own product. What do you get by multiplying row by row first?",
    ),
    Mistake(
        "by-x",
        "The derivative is taken with respect to x instead of w.",
        "the derivative is taken with respect to x, which brings out a factor w",
        "The data is fixed and w is what moves. What multiplies w in w·x + b?",
    ),
    Mistake(
        "divided-twice",
        "The sum is divided by n twice.",
        "it is divided by n twice",
        "A mean already holds one 1/n. Is there a second in your working?",
    ),
    Mistake(
        "n-minus-one",
        "The sum is divided by n − 1.",
        "it is divided by n − 1, as a sample variance is",
        "This is a plain average. How many terms are being averaged?",
    ),
    Mistake(
        "times-n",
        "The sum is multiplied by n instead of divided.",
        "it is multiplied by n instead of divided",
        "A calculator reads 1/2*n as (1/2)·n. Is your n under the fraction bar?",
    ),
    Mistake(
        "other-quantity",
        "The answer is the right value of something else.",
        "another question is answered",
        "What exactly is asked for here?",
    ),
    Mistake(
        "missed-row",
        "One example is left out of a sum.",
        "one example is left out",
        "Count the terms in your sum. Is there one for every example?",
    ),
    Mistake(
        "one-row",
        "Only one example is counted.",
        "only one example is counted",
        "This is about the whole data set. What do the other examples add?",
    ),
    Mistake(
        "wrong-count",
        "The divisor is some other count, such as the parameters, a fixed batch size, or h for 2h.",
        "it is divided by the wrong count",
        "What exactly is being counted under the fraction bar?",
    ),
    Mistake(
        "other-rate",
        "The update is right for another round learning rate.",
        "another learning rate is used",
        "Which η does this problem give?",
    ),
    Mistake(
        "wrong-variable",
        "Another parameter's value or derivative is used in an update.",
        "another parameter's value or derivative is used",
        "Each parameter has its own old value and its own derivative. Whose did you use?",
    ),
    Mistake(
        "stale-gradient",
        "An update uses the gradient from the start, or from the step before.",
        "an earlier gradient is used again",
        "The parameters have moved since then. Where should this gradient be taken?",
    ),
    Mistake(
        "stepped-twice",
        "One parameter is updated twice in one step.",
        "a parameter is updated twice",
        "How many times should each parameter move in one update?",
    ),
    Mistake(
        "squared-residual",
        "The gradient has r² in place of r.",
        "r is still squared in the derivative",
        "What is the derivative of r² with respect to r?",
    ),
    Mistake(
        "inverted",
        "The slope's fraction is upside down: Sxx/Sxy.",
        "the slope's fraction is upside down",
        "A slope is y per unit of x. Which of the two sums has y in it?",
    ),
    Mistake(
        "intercept-sign",
        "The intercept is found as ȳ + w·x̄.",
        "w·x̄ is added to ȳ instead of subtracted",
        "The line passes through the means, so ȳ = w·x̄ + b. What does that make b?",
    ),
    Mistake(
        "cell-slip",
        "One product, square or sign in the working is out, and the rest is right.",
        "one number in the working is out",
        "The method is right. What do you get when you work that number again?",
    ),
    Mistake(
        "no-chain",
        "The chain rule's inner derivative is left out.",
        "the inner derivative is left out",
        "The chain rule has two factors. What is the derivative of what is inside the square?",
    ),
    Mistake(
        "split-square",
        "A bracket is squared term by term.",
        "a bracket is squared term by term",
        "Try it on numbers: is (3 + 4)² the same as 3² + 4²?",
    ),
    Mistake(
        "constant-sum",
        "A constant under Σ is counted once, not n times.",
        "a term that is the same for every example is counted once, not n times",
        "Σb adds b once for each example. What does that come to?",
    ),
    Mistake(
        "out-of-sum",
        "Something that differs between examples is taken out of a sum.",
        "something that differs between examples is taken out of a sum, or cancelled across one",
        "Only what is the same for every example can leave a Σ. Is that true of this factor?",
    ),
    Mistake(
        "lost-term",
        "A term is dropped from one line to the next.",
        "a term is dropped",
        "Count the terms before and after. Where did each one go?",
    ),
    Mistake(
        "partly-multiplied",
        "A factor reaches only one of the terms in a bracket.",
        "a factor reaches only one of the terms in a bracket",
        "A factor outside a bracket multiplies every term in it. Did each one get it?",
    ),
    Mistake(
        "not-divided",
        "A factor crosses the = without dividing the other side.",
        "a factor is moved across the = without dividing by it",
        "To undo a multiplication, what must be done to both sides?",
    ),
    Mistake(
        "broadcast",
        "Shapes (n, 1) and (n,) meet and make an n × n residual.",
        "a column of shape (n, 1) meets a flat tensor of shape (n,), making an n × n residual",
        "Print both shapes just before you subtract. Which one has lost its column?",
    ),
    Mistake(
        "no-zero-grad",
        "Gradients are not cleared, so they add up from step to step.",
        "the gradients pile up from step to step",
        "backward() adds to .grad. Where in your loop is .grad cleared?",
    ),
    Mistake(
        "rebound",
        "The update makes a new tensor, which has no gradient of its own.",
        "the update makes a new tensor, which has no .grad of its own",
        "w = w - … binds the name to another tensor. Which operator changes it in place?",
    ),
    Mistake(
        "leak",
        "Held-out rows help to set the mean or the spread.",
        "held-out rows help to set the mean or the spread",
        "A new example arrives alone, after training. Whose mean and spread can it be scaled by?",
    ),
    Mistake(
        "integer",
        "Whole-number arithmetic drops a fraction: `//`, or an integer array.",
        "whole-number arithmetic drops the fractions",
        "What is 2 // 5, and what does an array of integers keep of 0.4?",
    ),
    Mistake(
        "early-exit",
        "The loop ends before its work is done.",
        "the loop ends before its work is done",
        "How many times does the body of the loop really run?",
    ),
    Mistake(
        "leaf-in-place",
        "A tensor that autograd tracks is updated in place, outside `no_grad`.",
        "a tracked tensor is changed in place while autograd is recording",
        "An update is no part of the loss. How do you tell autograd not to record it?",
    ),
    Mistake(
        "grad-none",
        "`.grad` is used while it is still `None`.",
        ".grad is used while it is still None",
        "Which call first fills .grad, and has it run by this line?",
    ),
    Mistake(
        "missing-value",
        "A NaN in the data spreads to every sum.",
        "the data has a missing value",
        "One NaN makes every sum NaN. Which rows of your data are incomplete?",
    ),
    Mistake(
        "rate-too-large",
        "The calculation is right, but the steps overshoot and the loss grows.",
        "the learning rate is too large for this data",
        "The gradient is right only nearby. What happens to the loss with a shorter step?",
    ),
    Mistake(
        "unscaled",
        "The calculation is right, but the features' scales leave no rate that works well.",
        "the features are on scales that no single rate suits",
        "How large is each feature, and how far from zero? What would standardizing change?",
    ),
    Mistake(
        "too-slow",
        "The calculation is right, but the run stops far from the best fit.",
        "the run stops long before it reaches the best fit",
        "Is the loss still falling at the end? What would more steps, or a larger rate, do?",
    ),
)
MISTAKES = {mistake.id: mistake for mistake in _MISTAKES}
