"""A roofed house of two storeys in a yard, for what shows one storey at a time."""

UPSTAIRS, ROOF = 3.0, 6.0


def build_house(stage):
    """Its walls run from -6 to 6. Each storey has a partition along x = 0, with a door from y = -1 to 1."""
    stage.floor(24)
    for name, height in (("Ceiling", UPSTAIRS), ("Roof", ROOF)):
        stage.box(name, (-6, -6, height - 0.6), (6, 6, height))
    for side in (-6, 5.8):
        stage.box("Wall", (side, -6, 0), (side + 0.2, 6, ROOF - 0.6))
        stage.box("Wall", (-6, side, 0), (6, side + 0.2, ROOF - 0.6))
    for floor in (0, UPSTAIRS):
        stage.box("Partition", (-0.1, -5.8, floor), (0.1, -1, floor + 2.4))
        stage.box("Partition", (-0.1, 1, floor), (0.1, 5.8, floor + 2.4))
        stage.box("Lintel", (-0.1, -1, floor + 2), (0.1, 1, floor + 2.4))
