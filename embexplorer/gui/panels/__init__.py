"""The panels, the sidebar and the other parts of the window that display the state."""
