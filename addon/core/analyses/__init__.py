"""Answers about places rather than markers: floor maps, zones, leaks and the longest sightlines."""
