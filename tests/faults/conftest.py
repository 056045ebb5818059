import random

import pytest


@pytest.fixture
def rng(request):
    """Seeded with the test's name, so that a failure is reproducible."""
    return random.Random(request.node.name)
