"""A linear mixed model of every dimension and fact, which sets itself up from the records. Start at learning.py."""
