"""The questions that a bake answers about a level, one to a module. `stages` lists them."""
