"""Rules: what must stay true of a level. `kinds` has the table of them."""
