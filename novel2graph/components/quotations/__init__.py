"""Quotation attribution: the speaker and the addressee of each quotation."""
