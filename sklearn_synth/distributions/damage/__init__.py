"""Distributions after damage.

`_noisy_target` wraps a distribution whose y is damaged, and `_damaged` one whose X is.
For the latter, p(y | damaged row) is found in this order:

1. `_steps` describes each corruptor by plain numbers.
2. `_channel` undoes the steps that can be undone, and follows the others by column.
3. `_tracks` turns the steps of one column into a likelihood of its clean value.
4. `_evidence` splits each likelihood into a Gaussian part and a weight.
5. `_conditioning` conditions the distribution's `Latent` form, and draws from it.
6. `_hidden` averages over those points until each row is accurate.
"""
