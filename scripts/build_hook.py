"""Put the dashboard into the wheel. Where it cannot be built, the install goes on, and `pilot serve` names the fix."""

import os
import runpy
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class DashboardHook(BuildHookInterface):
    def initialize(self, version, build_data):
        if os.environ.get("PILOT_SKIP_DASHBOARD"):
            return
        dashboard = runpy.run_path(str(Path(self.root, "scripts/dashboard.py")))
        try:
            dashboard["build"]()
        except dashboard["BuildError"] as error:
            self.app.display_warning(dashboard["explained"](error))
        else:
            build_data["artifacts"].append("/src/pilot/api/static")
