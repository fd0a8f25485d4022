#!/usr/bin/env python3
"""Open a turn, and recall what bears on the prompt."""

import os
import sys

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))

from cogniz_hooks.hooks.runner import run

run("search-memories")
