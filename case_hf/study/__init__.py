"""Rerun the experiments of the CASE paper (Han et al., 2020)."""
