# The R peers, in the protocol that contenders.py describes.
arguments <- commandArgs(trailingOnly = TRUE)
task <- arguments[1]
path <- function(name) file.path(arguments[2], name)
rows <- as.integer(arguments[3])
cols <- as.integer(arguments[4])
k <- as.integer(arguments[5])
d0 <- as.numeric(arguments[6])
read_matrix <- function(name, rows) matrix(readBin(path(name), "double", rows * cols), rows)
x <- read_matrix("x", rows)

# The best of up to 20 runs within a second.
best_time <- function(work) {
  times <- c()
  while (length(times) < 20 && sum(times) < 1) {
    set.seed(0)
    start <- Sys.time()
    result <<- work()
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  }
  min(times)
}

invisible(loadNamespace(if (task %in% c("iteration", "fcm")) "e1071" else "evclust"))
if (task == "iteration") {
  start <- read_matrix("start", k)
  run <- function(count) {
    best_time(function() e1071::cmeans(x, start, count, control = list(reltol = 1e-300))$centers)
  }
  seconds <- (run(4) - run(1)) / 3
} else if (task == "fcm") {
  seconds <- best_time(function() e1071::cmeans(x, k)$centers)
} else {
  options <- list(c = k, disp = FALSE)
  options[[if (rows == cols) "D" else "x"]] <- x
  if (task == "kevclus") options$k <- 100
  if (d0 > 0) options$d0 <- d0
  seconds <- best_time(function() do.call(evclust::kevclus, options)$mass)
  result <- cbind(result[, -1], result[, 1])  # the empty set goes last, as ours does
}
writeBin(as.vector(result), path("result"))
cat(seconds)
