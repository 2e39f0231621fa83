import os

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["LANGUAGE"] = "en"  # the tests read English, whatever the system's language
# The only layer that numba has everywhere, and the one that aborts if kernels are nested wrongly.
os.environ.setdefault("NUMBA_THREADING_LAYER", "workqueue")
os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")  # as the program does on macOS

from hypothesis import settings

from embexplorer.gui.system import configure_offscreen_fonts

configure_offscreen_fonts(os.environ)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
