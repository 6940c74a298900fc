"""Sight and hearing: sense shapes, body points, detection tests, outlines, and each sense's track over the frames."""
