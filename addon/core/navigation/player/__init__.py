"""Where a player can go: by walking, crouching, links and moves.

`floor` joins the tiles' floors and the `connections` between them, and `islands` says which lead to which. `playable`
is the part that can be got to from the starts, or from a `guess`. `rough_ways` and `ways` find how to get somewhere,
and `missing_move` what it would take.
"""
