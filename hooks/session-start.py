#!/usr/bin/env python3
"""Brief the agent when a session starts."""

import os
import sys

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))

from cogniz_hooks.hooks.runner import run

run("session-start")
