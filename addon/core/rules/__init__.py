"""Rules: what must stay true of a level. `judge` checks them all."""
