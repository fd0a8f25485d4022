"""What the three scripts in the repository's hooks/ folder run.

An event passes through runner.py, dispatch.py and handling.py, and then to session_start.py, prompt.py or
tool.py. What is saved is decided in capture/, and what is said in recall/.
"""
