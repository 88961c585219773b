"""The cup exercise: a point each for the gradient, the updates and the landing."""
