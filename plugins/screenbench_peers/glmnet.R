suppressPackageStartupMessages(library(glmnet))

screen <- function(X, y, family, alpha = 1, folds = 10, rule = "1se") {
  # glmnet refuses a time of zero, and only the order matters.
  if (family == "cox") y <- survival::Surv(rank(y[, 1], ties.method = "min"), y[, 2])
  fit <- cv.glmnet(X, y, family = family, type.multinomial = "grouped", alpha = alpha, nfolds = folds, standardize = FALSE)
  estimates <- coef(fit, s = paste0("lambda.", rule))
  rows <- lapply(if (is.list(estimates)) estimates else list(estimates), function(row) tail(as.numeric(row), ncol(X)))
  beta <- do.call(rbind, rows)
  sizes <- sqrt(colSums(beta^2))
  chosen <- order(-sizes)[seq_len(sum(sizes != 0))]
  list(support = chosen, ranking = chosen, coef = beta)
}
