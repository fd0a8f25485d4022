"""The warm process: one long-lived process that answers hooks, so that they need not start Python.

owner.py starts it from an MCP server, and server.py is its loop. A request reaches it through a lane
(lane.py) in its private folder (folder.py), from hooks/client.sh. What it does with a request
is in `cogniz_hooks/warm_main.py`.
"""
