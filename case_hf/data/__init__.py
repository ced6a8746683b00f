"""From raw text to a dataset of lists."""
