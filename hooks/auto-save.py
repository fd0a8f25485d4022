#!/usr/bin/env python3
"""Save edits, failed commands and answers as they happen."""

import os
import sys

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))

from cogniz_hooks.hooks.runner import run

run("auto-save")
