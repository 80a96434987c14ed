# Real MCP servers, and the official TypeScript clients of both protocol eras.
#   PLUGINS_TEST_MCP  a folder with node/node_modules and venv

export PLUGINS_TEST_MCP=$CI_CACHE/mcp

mcp_npm="@modelcontextprotocol/server-everything@2026.8.31 @modelcontextprotocol/server-filesystem@2026.8.31
    @modelcontextprotocol/server-memory@2026.8.31 @modelcontextprotocol/sdk@1.32.3 @modelcontextprotocol/client@2.6.0"
mcp_pip="mcp-server-git==2026.10.19 mcp-server-time==2026.10.19 mcp==2.4.1"

apt_install git

if [ "$(cat "$PLUGINS_TEST_MCP/versions" 2>/dev/null)" != "$mcp_npm $mcp_pip" ]; then
    mkdir -p "$PLUGINS_TEST_MCP/node"
    # shellcheck disable=SC2086 # each is a list of packages
    npm install --silent --ignore-scripts --save-exact --prefix "$PLUGINS_TEST_MCP/node" $mcp_npm
    python3 -m venv "$PLUGINS_TEST_MCP/venv"
    # shellcheck disable=SC2086
    "$PLUGINS_TEST_MCP/venv/bin/pip" install -q --disable-pip-version-check $mcp_pip
    echo "$mcp_npm $mcp_pip" >"$PLUGINS_TEST_MCP/versions"
fi
