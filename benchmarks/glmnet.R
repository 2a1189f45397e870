suppressPackageStartupMessages(library(glmnet))

# Returns the grid position and column of each non-zero coefficient.
path <- function(X, y, lambda, thresh, family, foldid = NULL, initial = NULL) {
  if (!is.null(initial)) {
    estimates <- abs(cor(X, y)) * sqrt(mean((y - mean(y))^2))
    beta <- do.call(cbind, lapply(lambda, function(level) {
      weights <- pmin(level, pmax(3.7 * level - estimates, 0) / 2.7)
      glmnet(X, y, lambda = mean(weights), penalty.factor = weights + !any(weights > 0), thresh = thresh)$beta
    }))
  } else if (!is.null(foldid)) {
    beta <- cv.glmnet(X, y, family = family, lambda = lambda, foldid = foldid, thresh = thresh, maxit = 1e7,
                      type.multinomial = "grouped")$glmnet.fit$beta
  } else {
    beta <- glmnet(X, y, family, lambda = lambda, thresh = thresh, maxit = 1e7, type.multinomial = "grouped")$beta
  }
  if (family == "multinomial") beta <- beta[[1]]
  c(rbind(rep(seq_len(ncol(beta)), diff(beta@p)) - 1, beta@i))
}
