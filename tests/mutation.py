"""Seeded mutations of files and typed text. The environment variable MUTATIONS sets their number."""

import io
import json
import os
import random
import re
import zipfile

from document_samples import create_zip

from embexplorer.core.errors import UserError

_INSERTIONS = [
    *(bytes([byte]) for byte in b"\"',;\n\r\t \0\xff-+e.09[]{}()<>&\\*|=:"),
    *(b"", b"", b"", b"ZZ", b"99999", b"1e999", b"\n\n", "貓".encode()),
]
_NUMBERS = [b"0", b"-1", b"0.5", b"1e308", b"1e-320", b"inf", b"nan", b"999999", b"2147483648", b"9" * 5000]
_JSON_VALUES = [None, 0, -1, 1, 2, 10**400, 0.5, float("inf"), True, "", "cat", "\ud800", [], {}, [[]], [{}]]


def mutate_byte(data, generator):
    """Return `data` with one byte replaced."""
    offset = generator.randrange(len(data))
    flipped = data[offset] ^ 1 << generator.randrange(8)
    value = generator.choice([0, 1, 2, 127, 255, data[offset] ^ 1, flipped, generator.randrange(256)])
    return data[:offset] + bytes([value]) + data[offset + 1 :]


def mutate_bytes(data, generator):
    """Return `data` after one to three edits of a byte range, a number or a line."""
    for _ in range(generator.choice([1, 1, 2, 3])):
        edit = generator.choice([_replace_range, _replace_range, _replace_range, _replace_number, _move_line])
        data = edit(data, generator)
    return data


def mutate_value(root, generator):
    """Replace or delete one value of the nested dictionaries and lists `root`, in place, and return it."""
    node = root
    while True:
        key = generator.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if not (isinstance(node[key], dict | list) and node[key] and generator.random() < 0.9):
            break
        node = node[key]
    if generator.random() < 0.2:
        del node[key]
    else:
        node[key] = generator.choice(_JSON_VALUES)
    return root


def mutate_json(data, generator):
    """Return the JSON `data` with one value replaced or deleted."""
    return json.dumps(mutate_value(json.loads(data), generator)).encode()


def mutate_file(data, generator):
    """Mutate `data`: often a member if it is a zip file, which has checksums, or a value if it is JSON."""
    if data.startswith(b"PK") and generator.random() < 0.7:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        sizes = [len(content) * (10 if "sheet1" in name else 1) for name, content in members.items()]
        (name,) = generator.choices(list(members), sizes)
        return create_zip({**members, name: mutate_file(members[name], generator)})
    if re.fullmatch(rb"[\[{]+\".*", data) and generator.random() < 0.5:
        return mutate_json(data, generator)
    return (mutate_byte if b"\0" in data and generator.random() < 0.7 else mutate_bytes)(data, generator)


def check_mutations(original, parse, count, *, name="", mutate=mutate_file):
    """Call `parse` on `count` mutations of `original`, and return the fraction that it accepts.

    The only permitted exception is a UserError whose message contains `name`.
    """
    count = int(os.environ.get("MUTATIONS", count))
    accepted_count = 0
    failures = []
    for seed in range(count):
        data = mutate(original, random.Random(seed))
        try:
            parse(data)
            accepted_count += 1
        except Exception as error:
            if not (isinstance(error, UserError) and name in error.message):
                error.add_note(f"seed {seed}: {data!r:.600}")
                failures.append(error)
    if failures:
        raise ExceptionGroup(f"{len(failures)} of {count} mutations failed", failures)
    return accepted_count / count


def _replace_range(data, generator):
    start = generator.randrange(len(data) + 1)
    end = start + generator.choice([0, 0, 0, 1, 1, 1, 5, generator.randrange(100), len(data)])
    replacement = generator.choice([*_INSERTIONS, generator.randbytes(2), data[start:end] * 3])
    return data[:start] + replacement + data[end:]


def _replace_number(data, generator):
    matches = list(re.finditer(rb"\d[\d.]*", data))
    if not matches:
        return _replace_range(data, generator)
    match = generator.choice(matches)
    return data[: match.start()] + generator.choice(_NUMBERS) + data[match.end() :]


def _move_line(data, generator):
    lines = data.split(b"\n")
    index = generator.randrange(len(lines))
    line = lines.pop(index) if generator.random() < 0.5 else lines[index]
    lines.insert(generator.randrange(len(lines) + 1), line)
    return b"\n".join(lines)
