"""Makes one navmesh of the faces that a designer or an engine has modelled.

`joining` fills the gaps of `seams`, cuts `overlaps`, and closes the steps of `seams`.
`floating` then sets the result down on the level's floor.
"""
