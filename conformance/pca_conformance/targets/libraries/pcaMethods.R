# pcaMethods' pca, with the method that `params` names. serve.R runs this file.
packages <- "pcaMethods"
features <- "count"

answer <- function(X, held_out, request, params) {
  k <- if (is.null(request$n_components)) min(nrow(X) - 1, ncol(X)) else request$n_components
  X[is.nan(X)] <- NA  # It takes only NA for a gap.
  fit <- do.call(pcaMethods::pca, c(list(quote(X), nPcs = k), params))
  list(mean = fit@center, components = fit@loadings, deviations = fit@sDev, scores = fit@scores)
}
