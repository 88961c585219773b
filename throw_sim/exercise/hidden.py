"""What class grading adds to the notebook's own check. Students get this file with both lists empty."""

BATCHES = [(7, 3, 0.6), (5, 4, 1.1), (12, 3, 0.25)]  # throws, parameters and σ
# theta0, sigma, lr, decay, iters and batch
LOOPS = [([1.0, 0.5, -0.5], 0.4, 2.5, 0.8, 4, 6), ([0.2, -0.7, 1.2], 0.6, 5.0, 0.6, 5, 2)]
