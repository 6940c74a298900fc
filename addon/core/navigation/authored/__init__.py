"""Makes one navmesh of the faces that a designer or an engine has modelled.

`joining` runs the steps: `overlaps`, then `seams`. `floating` then sets the result down on the level's floor.
"""
