"""The interface in Blender: panels, operators, gizmos, the viewport overlay and the live session behind them."""
