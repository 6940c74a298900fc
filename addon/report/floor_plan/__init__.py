"""The level seen from above, storey by storey: what the page's map and the PNG files are drawn on."""
