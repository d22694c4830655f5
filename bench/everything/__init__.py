"""The cases of bench/survey.py."""
