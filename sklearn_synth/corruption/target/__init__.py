"""Samplers that damage the target."""
