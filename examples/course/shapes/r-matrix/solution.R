regress <- function(y, X) {
  X <- cbind(1, X)
  beta <- solve(t(X) %*% X, t(X) %*% y)
  list(beta = beta, s2 = sum((y - X %*% beta)^2) / (nrow(X) - ncol(X)))
}
