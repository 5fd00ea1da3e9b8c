# Written by `npm run generate`. Where .mcp.json has the server, its tools would be listed twice.
# Behind a plugin's prefix, some names of the work gate's tools are longer than a model provider takes.
if cd "${CLAUDE_PROJECT_DIR:-.}" 2>/dev/null; git -c safe.bareRepository=explicit config --local countersign.claude >/dev/null 2>&1 &&
  ! grep -qs '"countersign"' "$(git rev-parse --show-toplevel)/.mcp.json"; then
  exec git countersign mcp --agent claude --no-work-gate
fi
exec sh "$(dirname "$0")/no-tools.sh"
