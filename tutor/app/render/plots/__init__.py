"""The one plot path: a figure's description, clipped, drawn by plotext, as rows of cells."""
