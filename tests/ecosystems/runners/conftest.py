from sandbox.conftest import need, project, runner  # noqa: F401
