# ade4's dudi.pca, without scaling. serve.R runs this file.
packages <- "ade4"
features <- c("count", "sample_weight", "feature_weight")

answer <- function(X, held_out, request, params) {
  given <- list(
    nf = request$n_components, row.w = request$sample_weight, col.w = request$feature_weight
  )
  usual <- list(quote(X), nf = min(dim(X)), scale = FALSE, scannf = FALSE)
  fit <- do.call(ade4::dudi.pca, modifyList(usual, c(Filter(length, given), params)))
  list(
    mean = fit$cent,
    components = fit$c1,
    variances = fit$eig,
    scores = fit$li,
    held_scores = ade4::suprow(fit, as.data.frame(held_out))$lisup
  )
}
