"""Python peers of the combinations cases."""

from peer import Job

JOBS: dict[str, Job] = {}
