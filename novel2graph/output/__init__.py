"""Rendering of a summary as pictures, a report and exports."""
