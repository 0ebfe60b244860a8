# psych's principal, unrotated. serve.R runs this file.
packages <- "psych"
features <- "count"

answer <- function(X, held_out, request, params) {
  k <- if (is.null(request$n_components)) min(nrow(X) - 1, ncol(X)) else request$n_components
  usual <- list(quote(X), nfactors = k, rotate = "none")
  fit <- suppressMessages(do.call(psych::principal, modifyList(usual, as.list(params))))
  list(loadings = unclass(fit$loadings), variances = fit$values, scores = fit$scores)
}
