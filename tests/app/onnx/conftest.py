import pytest

from support.onnx_models import Importer


@pytest.fixture
def import_(tmp_path):
    return Importer(tmp_path)
