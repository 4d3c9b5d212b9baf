"""Print the oldest release of each dependency that pyproject.toml admits, one to a line."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
extras = ("testing", "dask", "gymnasium", "openspiel", "parquet")
optional = [each for extra in extras for each in project["optional-dependencies"][extra]]
for requirement in project["dependencies"] + optional:
    if not (floor := re.match(r"(\S+?)[>=]=([\d.]+)", requirement)):
        raise SystemExit(f"pyproject.toml gives no floor for {requirement}.")
    print("==".join(floor.groups()))
