"""Statements of who spent what: they add up to the cent, and stay put once closed."""
