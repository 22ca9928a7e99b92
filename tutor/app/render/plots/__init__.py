"""The one plot path: a figure's description becomes rows of styled cells. See `plot.plot`."""
