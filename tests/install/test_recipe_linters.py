"""The recipes of docs/operations.md whose tools are too large for scripts/setup."""

from installed import Installed
from test_recipes import WORKFLOW


class Linters(Installed):
    def setUp(self):
        super().setUp()
        self.put_files_of("operations.md")

    def test_container(self):
        self.tool("hadolint", "--ignore=DL3008", "Dockerfile")  # Debian keeps no old versions to pin.

    def test_kubernetes(self):
        self.assertIn(
            "passed for resource statefulset", self.tool("kubernetes-validate", "--strict", "statefulset.yaml")
        )

    def test_the_workflow_is_valid(self):
        self.tool("actionlint", WORKFLOW)
