"""The scripts that make the sample levels."""
