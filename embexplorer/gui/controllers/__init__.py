"""Controllers implement the menus' actions. Each is given the services, never the main window."""
