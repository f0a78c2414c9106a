import pytest

import jobs


@pytest.fixture(scope="module", params=[jobs.OWN, jobs.OTHER],
                ids=lambda mpi: mpi.launcher or "missing")
def mpi(request):
    obstacle = jobs.obstacle(request.param)
    if obstacle:
        pytest.skip(obstacle)
    return request.param
