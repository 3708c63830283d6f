import pytest

from sspu import files
from sspu.files.contents import Encoding
from sspu_golden.errors import InputError
from sspu_golden.formats import Fixed


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Save text or bytes under a name, and read it back. The default format is 24/8."""
    folder = tmp_path_factory.mktemp("files")

    def read(name, data, fmt=None, **encoding):
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return files.read(folder / name, Encoding(fmt or Fixed(24, 8), **encoding))

    return read


@pytest.fixture(scope="session")
def refusal(read):
    """The message for a bad file, which must be one line that starts with the file's name."""

    def refusal(name, data, fmt=None, **encoding):
        with pytest.raises(InputError) as caught:
            read(name, data, fmt, **encoding)
        path, _, message = str(caught.value).partition(": ")
        assert path.endswith(name) and "\n" not in message
        return message

    return refusal
