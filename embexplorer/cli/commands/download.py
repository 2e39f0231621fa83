"""The command that downloads a pretrained model."""

from argparse import Namespace

from embexplorer.cli.output import CommandOutput
from embexplorer.core.messages import Message
from embexplorer.storage.pretrained.catalogue import get_pretrained_model
from embexplorer.storage.pretrained.download import download_model


def run_download(arguments: Namespace) -> CommandOutput:
    """Download the model unless its files are present and intact, and report its directory."""
    model = get_pretrained_model(arguments.name)
    path = str(download_model(model))
    note = Message("Use pretrained:{name} as a SOURCE, or with --model.", name=model.name)
    return CommandOutput({"path": path, "name": model.name, "revision": model.revision}, path, [note])
