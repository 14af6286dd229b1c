"""Answers the questions about a page that several features ask, so that each question has one answer."""
