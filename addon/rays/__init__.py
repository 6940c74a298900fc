"""The core's backend: the Embree and `BVHTree` ray casters, and Blender's triangulator. Private."""
