"""Parsing and application of cast files. See docs/cast.md.

Identity corrections (`identity`) follow alias resolution, so that quotation attribution, relations
and sentiment use them. Label corrections (`labels`) come last, so that changing one reruns no
analysis.
"""
