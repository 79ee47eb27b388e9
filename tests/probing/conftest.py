from apps.github.conftest import github, jobs, origin, waits  # noqa: F401
