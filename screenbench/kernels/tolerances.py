"""Where "equal" and "zero" begin. All are relative, so that no result depends on units."""

CONSTANT = 1e-13  # of a column's magnitude: a smaller standard deviation makes it constant
TIE = 1e-12  # of a score: closer scores tie, and the lower index wins
IN_SPAN = 1e-9  # of a column's square norm: with less left after projection, it adds nothing
EXACT_FIT = 1e-12  # of y's sum of squares: a smaller residual sum of squares ends a path
ROUNDING = 1e-13  # of a likelihood's own scale: less than this, in D or in the information, is rounding error

MAX_MAGNITUDE = 1e140  # the one absolute limit: squares, and sums of them, must stay within float64
