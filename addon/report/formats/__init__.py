"""The writers of the report's files: one module for each format."""
