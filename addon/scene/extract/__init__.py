"""Step 4 of a read: parts, markers, intake and warnings from the evaluated objects. Nothing here touches Blender."""
