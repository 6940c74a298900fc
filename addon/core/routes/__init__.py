"""Routes: the shortest walk, how exposed it is, and the earliest way through undetected."""
