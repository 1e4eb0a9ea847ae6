"""Arrays, pandas and polars through one code path."""
