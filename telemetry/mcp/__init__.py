"""The MCP server: the same answers as the commands, for agents."""

import sys
from types import ModuleType

# anyio leaves a child without a main module if the parent's is no file, and DuckDB then fails to load.
sys.modules.setdefault("__main__", ModuleType("__main__"))
