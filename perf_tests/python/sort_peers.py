"""Python peers of the sort cases."""

from peer import Job

JOBS: dict[str, Job] = {}
