# glmnet's lasso path on a sparse matrix in the working folder: the median of its seconds, and then each support.
suppressPackageStartupMessages(library(glmnet))
numbers <- function(name) readBin(name, "double", file.size(name) / 8)
y <- numbers("y")
p <- as.integer(numbers("p"))
X <- new("dgCMatrix", x = numbers("x"), i = as.integer(numbers("i")), p = p, Dim = c(length(y), length(p) - 1L))
lambda <- numbers("grid")
seconds <- numeric(3)
for (k in 1:3) seconds[k] <- system.time(fit <- glmnet(X, y, lambda = lambda))[["elapsed"]]
cat(median(seconds), "\n")
for (k in seq_along(lambda)) cat(which(fit$beta[, k] != 0) - 1L, "\n")
