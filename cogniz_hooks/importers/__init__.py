"""Bring in memories from git, from agents' transcripts and from files."""
