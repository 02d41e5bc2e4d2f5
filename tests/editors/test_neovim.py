"""A real Neovim, set up by the very lines in the manual. NVIM names another than the one on the PATH."""

import json
import os
import re
import subprocess
from pathlib import Path

from workspace import DFLOW, Workspace

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]
SOURCE = "source clicks: { user: string, cost: int } = fromList([])\n"


class Neovim(Workspace):
    def test_a_session(self):
        subprocess.run([PROJECT / "scripts/setup", "--editors"], check=True)
        self.put("init.lua", re.search(r"```lua\n(.*?)```", (PROJECT / "docs/editors.md").read_text(), re.DOTALL)[1])
        job = self.put("my jobs/é.dflow", SOURCE + 'sink out = clicks |> map("😀" + .usr) |> print()\n')
        homes = {f"XDG_{kind}_HOME": str(self.folder / "home") for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
        command = [
            os.environ.get("NVIM", "nvim"),
            "--headless",
            "-n",
            "-u",
            "init.lua",
            job,
            "-S",
            HERE / "session.lua",
        ]
        path = f"{Path(DFLOW).parent}:{os.environ['PATH']}"
        seen = json.loads(self.finish(self.start(*command, stdin=subprocess.DEVNULL, PATH=path, **homes)))

        self.assertEqual(seen["finding"][:2], [1, len('sink out = clicks |> map("😀" + .'.encode())])
        self.assertIn("did you mean `user`?", seen["finding"][2])
        self.assertIn("  cost: int,", seen["hover"])
        self.assertEqual(seen["completion"], ["user", "cost"])
        self.assertEqual(seen["omnifunc"], "v:lua.vim.lsp.omnifunc")
        wanted = SOURCE.replace("user", "name") + 'sink out = clicks |> map("😀" + .name) |> print()\n'
        self.assertEqual(job.read_text(), wanted)
