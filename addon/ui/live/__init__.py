"""The live session: it follows edits, bakes a slice at a time, and prepares what the panel and overlay show."""
