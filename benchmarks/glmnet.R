suppressPackageStartupMessages(library(glmnet))

# Returns the non-zero standardised coefficients as (grid position, column, value) triples.
path <- function(X, y, lambda, thresh, family, foldid = NULL, initial = NULL) {
  if (!is.null(foldid)) {
    fit <- cv.glmnet(X, y, lambda = lambda, foldid = foldid, thresh = thresh)
    beta <- fit$glmnet.fit$beta[, seq_len(which.min(fit$cvm)), drop = FALSE]
  } else if (!is.null(initial)) {
    estimates <- abs(cor(X, y)) * sqrt(mean((y - mean(y))^2))
    beta <- do.call(cbind, lapply(lambda, function(level) {
      weights <- pmin(level, pmax(3.7 * level - estimates, 0) / 2.7)
      glmnet(X, y, lambda = mean(weights), penalty.factor = weights, thresh = thresh)$beta
    }))
  } else {
    beta <- glmnet(X, y, family, lambda = lambda, thresh = thresh, maxit = 1e7)$beta
  }
  c(ncol(beta), rbind(rep(seq_len(ncol(beta)), diff(beta@p)) - 1, beta@i, beta@x))
}
