import pytest

from tests.serving.shop import quickly_fitted, shop


@pytest.fixture(scope="session")
def of_sensors(tmp_path_factory):
    """The file of a model that reads each recording alone."""
    return quickly_fitted(shop(), "linear:features=lstm", tmp_path_factory.mktemp("sensors") / "model")


@pytest.fixture(scope="session")
def of_history(tmp_path_factory):
    """The file of a model that reads all inputs."""
    return quickly_fitted(shop(), "linear:features=lstm:inputs=all", tmp_path_factory.mktemp("history") / "model")
