"""Cones, strips and hearing."""
