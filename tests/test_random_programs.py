"""Random programs give the same results upgraded and installed. `--programs` chooses the seeds."""

import pytest
from random_programs.comparison import failures_among


@pytest.mark.device
@pytest.mark.each("seeds")
def test_random_programs_keep_their_results(seeds):
    failures = failures_among(seeds)
    assert not failures, "\n\n".join(failures)
