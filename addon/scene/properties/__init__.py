"""Settings as a .blend file stores them: in the panel's property groups, and in custom properties."""
