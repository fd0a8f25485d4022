"""Memory for coding agents. docs/architecture.md has the layers of these packages, and a glossary."""

__version__ = "0.2.0"
