"""Regenerate the pictures in docs/pictures. Run it with the Python of `.venv`."""

import os
from dataclasses import replace
from pathlib import Path

from embexplorer.gui.app import configure_interpreter, create_application, open_preferences, wait_until_idle
from embexplorer.gui.main_window import MainWindow
from embexplorer.gui.services import Services
from embexplorer.workspace.examples import DEFAULT_EXAMPLE
from embexplorer.workspace.loading import open_workspace

OUTPUT_DIRECTORY = Path(__file__).resolve().parent.parent / "docs" / "pictures"
VIEWS = {
    "window": {},
    "questions": {
        "matrix": "svd",
        "rank": 30,
        "layout": "axes",
        "left": "war, army",
        "right": "trade, commerce",
        "question": "analogy",
        "analogy": "paris - france + england",
        "task": "perplexity",
    },
    "explain": {"context": "speech", "explain": "cell", "side": True},
}


def main() -> None:
    """Save one picture of the window for each of VIEWS."""
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application = create_application()
    with open_preferences(is_temporary=True) as preferences:
        services = Services.create(preferences)
        window = MainWindow.from_services(services)
        with configure_interpreter(window):
            window.show()
            services.tasks.open_workspace(lambda: open_workspace([DEFAULT_EXAMPLE]))
            wait_until_idle(services)
            workspace = services.store.workspace
            for name, options in VIEWS.items():
                if name == "explain":
                    services.actions.trigger("view.dark_theme")
                services.store.update_state(
                    workspace=replace(workspace, view=workspace.view.apply_json(options))
                )
                wait_until_idle(services)
                window.grab().save(str(OUTPUT_DIRECTORY / f"{name}.png"))
    application.quit()


if __name__ == "__main__":
    main()
