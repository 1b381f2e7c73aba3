import pytest

from tests.spark_session import session


@pytest.fixture(scope="package")
def spark(tmp_path_factory):
    with session("local[2]", tmp_path_factory.mktemp("spark")) as started:
        yield started
