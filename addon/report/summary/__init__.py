"""A report in words: its verdict, and the summary that the command prints."""
