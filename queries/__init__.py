"""The SQL that says what the stored facts mean."""
