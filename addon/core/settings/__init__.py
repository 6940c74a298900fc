"""The settings table, value checks, and the config file's reader. Every setting is stated once, in `table`."""
