"""Train a model on a derived dataset."""
