"""The command: parse, call, show. Numeric libraries load only when a command runs."""
