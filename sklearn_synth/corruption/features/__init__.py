"""Transformers that damage the features."""
