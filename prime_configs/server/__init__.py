"""The language server. `protocol` talks to the editor, and its `Session` asks an `Analyst` in a process of its own."""
