"""An MCP server with no tools, for the plugin's first session, before the SDK is installed.

Claude Code would remember a server that failed, and leave it out of the next sessions too.
"""

import json
import sys

for line in sys.stdin.buffer:
    request = json.loads(line)
    answer: "dict[str, object]" = {"error": {"code": -32601, "message": "cogniz-hooks is still being set up"}}
    if request.get("method") == "initialize":
        version, about = request["params"]["protocolVersion"], {"name": "cogniz-hooks", "version": "0"}
        answer = {"result": {"protocolVersion": version, "capabilities": {}, "serverInfo": about}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
