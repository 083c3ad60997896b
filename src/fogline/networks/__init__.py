"""Small dense networks and their one trainer, for the predictor and for both papers' methods."""
