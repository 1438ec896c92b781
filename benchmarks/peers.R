# peers.R PACKAGE FOLDER ROWS COLS K D0 fits the column-major doubles of FOLDER/x, writes the
# memberships or masses to FOLDER/result, and prints the best seconds of the runs within 0.3 s.
arguments <- commandArgs(trailingOnly = TRUE)
path <- function(name) file.path(arguments[2], name)
size <- as.numeric(arguments[3:6])
x <- matrix(readBin(path("x"), "double", size[1] * size[2]), size[1])

invisible(suppressWarnings(loadNamespace(arguments[1])))
fit <- switch(arguments[1],
  e1071 = function() e1071::cmeans(x, size[3])$membership,
  evclust = function() evclust::kevclus(x, c = size[3], d0 = size[4], disp = FALSE)$mass
)
times <- c()
while (sum(times) < 0.3) {
  set.seed(0)
  start <- Sys.time()
  result <- fit()
  times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
}
writeBin(as.vector(result), path("result"))
cat(min(times))
