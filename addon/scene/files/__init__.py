"""Opening and importing level files."""
