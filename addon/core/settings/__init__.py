"""Every setting, stated once. The panel's properties, both readers and the docs all derive from `table`."""
