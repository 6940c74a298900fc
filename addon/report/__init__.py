"""Result in, files out. Nothing here knows of Blender."""
