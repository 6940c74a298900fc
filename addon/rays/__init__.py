"""The ray casters and the triangulator that the core is given. Private."""
