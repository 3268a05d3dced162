my_lm <- function(formula, data) {
  X <- model.matrix(formula, data)
  y <- model.response(model.frame(formula, data))
  b <- qr.solve(X, y)
  e <- drop(y - X %*% b)
  df <- nrow(X) - ncol(X)
  list(coefficients = b, residuals = e, df = df, se = sqrt(sum(e^2) / df * diag(solve(crossprod(X)))))
}

test_coefficient <- function(fit, j, null = 0) {
  t <- (fit$coefficients[j] - null) / fit$se[j]
  c(t, 2 * pt(-abs(t), fit$df))
}
