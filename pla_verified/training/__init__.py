"""Runs of PLA and pocket: their options, their loops and their results."""
