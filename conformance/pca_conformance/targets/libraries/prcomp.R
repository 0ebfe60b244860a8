# An adapter for R's prcomp, or for princomp if that word follows on the command line.
# To use it as a template, change `method`, `features` and `answer`. See docs/protocol.md.
library(jsonlite)

method <- c(commandArgs(trailingOnly = TRUE), "prcomp")[1]
features <- if (method == "prcomp") list("count") else list()

answer <- function(X, held_out, k, params) {
  fit <- do.call(method, c(list(quote(X)), rank. = k, params))
  list(
    mean = fit$center,
    components = if (method == "prcomp") fit$rotation else unclass(fit$loadings),
    deviations = fit$sdev,
    scores = predict(fit),
    held_scores = predict(fit, held_out)
  )
}

decode <- function(array) {
  values <- readBin(base64_dec(array$data), "double", prod(array$shape), endian = "little")
  matrix(values, array$shape[1], array$shape[2], byrow = TRUE)
}

encode <- function(values) {
  bytes <- writeBin(as.double(t(values)), raw(), endian = "little")
  shape <- if (is.matrix(values)) dim(values) else length(values)
  list(dtype = "float64", shape = I(shape), data = gsub("\n", "", base64_enc(bytes), fixed = TRUE))
}

send <- function(message) {
  writeLines(toJSON(message, auto_unbox = TRUE))
  flush(stdout())
}

input <- file("stdin", "r")
hello <- parse_json(readLines(input, 1), simplifyVector = TRUE)
send(list(protocol = 1, features = features, versions = list(R = format(getRversion()))))
while (length(line <- readLines(input, 1))) {
  request <- parse_json(line, simplifyVector = TRUE)
  reply <- tryCatch({
    outputs <- answer(decode(request$X), decode(request$held_out), request$n_components, hello$params)
    list(outputs = lapply(outputs, encode))
  }, error = function(error) list(error = conditionMessage(error)))
  send(c(id = request$id, reply))
}
