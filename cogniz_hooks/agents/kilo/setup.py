"""Kilo keeps its settings as OpenCode does, under its own name."""

from cogniz_hooks.agents.kilo import NAME
from cogniz_hooks.agents.opencode.setup import described_as

AGENT = described_as(NAME, "Kilo")
