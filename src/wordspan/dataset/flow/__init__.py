"""Moving batches into a dataset, through it and out of it."""
