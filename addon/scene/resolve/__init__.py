"""Step 2 of a read: each object's role and blocking rules, given the others and the config file."""
