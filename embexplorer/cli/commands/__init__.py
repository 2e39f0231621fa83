"""One handler for each command: it runs a query on the workspace, and formats the result."""
