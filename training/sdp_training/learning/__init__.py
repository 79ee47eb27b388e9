"""The paper's stack as a scikit-learn estimator, and its export to one forest."""
