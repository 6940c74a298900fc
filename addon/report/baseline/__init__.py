"""Reading an earlier report.json, and listing what has changed since."""
