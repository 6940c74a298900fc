"""Suggested fixes: boxes that make a failed `hidden` or `max_sightline` rule hold, checked by baking."""
