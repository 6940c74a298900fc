"""Scripts that set up, test and package Sightline. None of them ships."""
