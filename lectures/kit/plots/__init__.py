"""Figures, animations and tables of results, and the style that they share."""
