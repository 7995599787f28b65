"""List prices of models, offline."""
