"""The analyses behind the stages in `stages.STAGES`, and the floor grids, floor maps and tables that they share."""
