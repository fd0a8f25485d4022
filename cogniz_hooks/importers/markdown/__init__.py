"""Memories that live in Markdown files: one for each section, kept in step with the file."""
