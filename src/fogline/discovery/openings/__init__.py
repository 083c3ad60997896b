"""The openings as a scikit-learn estimator."""
