# R's prcomp, or princomp if that is the variant. serve.R runs this file.
method <- if (is.na(variant)) "prcomp" else variant
features <- if (method == "prcomp") "count" else character()

answer <- function(X, held_out, request, params) {
  fit <- do.call(method, c(list(quote(X)), rank. = request$n_components, params))
  list(
    mean = fit$center,
    components = if (method == "prcomp") fit$rotation else unclass(fit$loadings),
    deviations = fit$sdev,
    scores = predict(fit),
    held_scores = predict(fit, held_out)
  )
}
