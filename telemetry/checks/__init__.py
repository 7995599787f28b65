"""Budgets and health rules, and the alerts that they raise."""
