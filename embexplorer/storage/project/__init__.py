"""The .embx project format: its container, sections and migrations. See docs/file-formats.md."""
