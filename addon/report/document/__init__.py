"""The content of report.json, from which the other files are made too."""
