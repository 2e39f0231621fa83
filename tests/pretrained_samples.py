"""A tiny static model, and a loopback server that serves it as the Hugging Face Hub does."""

import hashlib
import json
import threading
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from huggingface_hub import constants
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from embexplorer.storage.pretrained.catalogue import FILE_NAMES, PRETRAINED_MODELS, ModelFile

MODEL_NAME = "potion-base-8M"
WORDS = ["cat", "kitten", "tiger", "cow", "goat", "ship", "boat", "loan"]
TOKENS = ["[UNK]", "##like", "##s", ".", *WORDS]


def create_table():
    """Return random vectors for TOKENS, in which "kitten" is nearest to "cat"."""
    table = np.random.default_rng(0).normal(size=(len(TOKENS), 256)).astype(np.float32)
    table[TOKENS.index("kitten")] += 2 * table[TOKENS.index("cat")]
    return table


def write_static_model(directory):
    directory.mkdir()
    (directory / "config.json").write_text('{"model_type": "model2vec"}')
    tokeniser = Tokenizer(models.WordPiece({token: i for i, token in enumerate(TOKENS)}, unk_token="[UNK]"))
    tokeniser.normalizer = normalizers.BertNormalizer()
    tokeniser.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokeniser.save(str(directory / "tokenizer.json"))
    table = create_table()
    entry = {"dtype": "F32", "shape": table.shape, "data_offsets": [0, table.nbytes]}
    header = json.dumps({"embeddings": entry}).encode().ljust(120)
    (directory / "model.safetensors").write_bytes(
        len(header).to_bytes(8, "little") + header + table.tobytes()
    )
    return directory


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.command, self.path, dict(self.headers)))
        content = self.server.files.get(self.path.rpartition("/")[2], b"")
        self.send_response(self.server.status if content else 404)
        self.send_header("X-Repo-Commit", self.server.model.revision)
        self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_arguments):
        pass


@contextmanager
def serve_model(tmp_path, monkeypatch):
    """Yield a server of a tiny model that replaces MODEL_NAME in the catalogue, with an empty cache."""
    directory = write_static_model(tmp_path / "served")
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    server.files = {name: (directory / name).read_bytes() for name in FILE_NAMES}
    files = [
        ModelFile(name, len(data), hashlib.sha256(data).hexdigest()) for name, data in server.files.items()
    ]
    server.model = replace(PRETRAINED_MODELS[MODEL_NAME], files=tuple(files))
    server.requests = []
    server.status = 200
    endpoint = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setitem(PRETRAINED_MODELS, MODEL_NAME, server.model)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "ENDPOINT", endpoint)
    monkeypatch.setattr(
        constants, "HUGGINGFACE_CO_URL_TEMPLATE", endpoint + "/{repo_id}/resolve/{revision}/{filename}"
    )
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()
