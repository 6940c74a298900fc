"""Speed beside the peers, each figure as a ratio within one run. docs/performance.md has the method."""
