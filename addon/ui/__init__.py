"""Everything that a designer sees and touches in Blender."""
