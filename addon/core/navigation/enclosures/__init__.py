"""Decides what each closed shell is to a walker: a solid, a room, or scenery that nobody can reach.

`table` lists the shells and `places` the points that the designer has marked. From those, `rooms` and then `scenery`
fill in the `kinds`.
"""
