"""Results turned into triangles, lines and labels, in metres. Needs no GPU, so tests and benchmarks can call it."""
