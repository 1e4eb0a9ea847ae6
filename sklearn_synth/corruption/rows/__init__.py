"""Samplers that keep a biased choice of the rows."""
