"""Turns answers into text."""
