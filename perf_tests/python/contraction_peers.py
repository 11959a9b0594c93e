"""Python peers of the contraction cases."""

from peer import Job

JOBS: dict[str, Job] = {}
