# The protocol, for any R library: Rscript serve.R mine.R [WORD]. See docs/protocol.md.
# mine.R sets `features` and `packages`, and defines `answer(X, held_out, request, params)`,
# which returns a named list of outputs. It can read WORD as `variant`.
library(jsonlite)

decode <- function(array) {
  values <- readBin(base64_dec(array$data), "double", prod(array$shape), endian = "little")
  matrix(values, array$shape[1], array$shape[2], byrow = TRUE)
}

encode <- function(values) {
  bytes <- writeBin(as.double(t(values)), raw(), endian = "little")
  shape <- if (is.null(dim(values))) length(values) else dim(values)
  list(dtype = "float64", shape = I(shape), data = gsub("\n", "", base64_enc(bytes), fixed = TRUE))
}

send <- function(message) {
  writeLines(toJSON(message, auto_unbox = TRUE))
  flush(stdout())
}

input <- file("stdin", "r")
hello <- parse_json(readLines(input, 1), simplifyVector = TRUE)
variant <- commandArgs(trailingOnly = TRUE)[2]
features <- packages <- character()
greeting <- tryCatch({
  source(commandArgs(trailingOnly = TRUE)[1])
  versions <- sapply(packages, function(name) format(packageVersion(name)), simplify = FALSE)
  list(features = I(features), versions = c(versions, R = format(getRversion())))
}, error = function(error) list(error = conditionMessage(error)))
send(c(protocol = 1, greeting))

while (length(line <- readLines(input, 1))) {
  request <- parse_json(line, simplifyVector = TRUE)
  reply <- tryCatch({
    outputs <- answer(decode(request$X), decode(request$held_out), request, hello$params)
    list(outputs = lapply(outputs, encode))
  }, error = function(error) list(error = conditionMessage(error)))
  send(c(id = request$id, reply))
}
