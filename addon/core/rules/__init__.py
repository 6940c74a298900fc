"""The checks of each kind of rule, and the search for leaks that rules on zones use. `kinds` has the table of kinds."""
