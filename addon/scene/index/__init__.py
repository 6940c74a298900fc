"""Step 1 of a read: the file's objects, materials and collections as plain values, without evaluating them."""
