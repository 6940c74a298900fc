"""The 3D viewport: painting the overlay, picking with the mouse, and moving the view."""
