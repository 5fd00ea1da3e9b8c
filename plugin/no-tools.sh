# An MCP server with no tools. Claude Code reports a server that exits as failed, and this machine may have no Node.
while IFS= read -r request; do
  id=$(printf '%s\n' "$request" | sed -nE 's/.*"id": ?([0-9]+|"[^"]*").*/\1/p')
  case $request in
    *'"initialize"'*) answer='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"countersign","version":"0"}}' ;;
    *'"tools/list"'*) answer='"result":{"tools":[]}' ;;
    *'"ping"'*) answer='"result":{}' ;;
    *) answer='"error":{"code":-32601,"message":"Method not found"}' ;;
  esac
  if [ -n "$id" ]; then printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$answer"; fi
done
