"""A workspace: a study's folder, with its settings, its stores and a club's own files."""

import os
import socket
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self
from zoneinfo import ZoneInfo

from matchfit.config.reading import validated
from matchfit.errors import InputError
from matchfit.stored.folder import StudyFolder
from matchfit_flows.workspace.addresses import sqlite_url
from matchfit_flows.workspace.files import digest
from matchfit_flows.workspace.settings import Settings

if TYPE_CHECKING:
    import pandas as pd

# Stages that run side by side divide the cores. It names a file that holds their present number.
SHARING = "MATCHFIT_STAGES_AT_ONCE"
THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
MOST_JOBS = 8  # by default; each job is a process with its own copy of the libraries


@dataclass(frozen=True)
class Workspace(StudyFolder):
    @classmethod
    def here(cls) -> Self:
        """The workspace that holds the current folder."""
        if workspace := cls.around(Path.cwd()):
            return workspace
        raise InputError(
            f"{Path.cwd()} is not in a matchfit workspace. Change to one, or make one with "
            "`matchfit init DIR`."
        )

    @classmethod
    def around(cls, inner: Path) -> Self | None:
        for folder in (inner, *inner.parents):
            if (folder / "dvc.yaml").is_file() and (folder / "conf/settings.yaml").is_file():
                return cls(folder)
        return None

    @property
    def tag(self) -> str:
        """Stands for the workspace on a server. The path itself may hold a person's name."""
        return digest(socket.gethostname(), str(self.root))[:8]

    @property
    def logs(self) -> Path:
        (folder := self.state / "logs").mkdir(exist_ok=True)
        return folder

    @cached_property
    def settings(self) -> Settings:
        return validated(Settings, self.root, "conf/settings.yaml")

    @property
    def sharing_file(self) -> Path:
        return self.state / "sharing"

    @property
    def jobs(self) -> int:
        """For a stage, at this moment."""
        from joblib import cpu_count

        n_sharing = 1
        if file := os.environ.get(SHARING):  # It is empty while it is written.
            n_sharing = int(Path(file).read_bytes() or self.settings.parallel_stages)
        fitting = max(cpu_count() // self.params.training.threads // n_sharing, 1)
        return self.settings.jobs or min(fitting, MOST_JOBS)

    @property
    def zone(self) -> ZoneInfo:
        from tzlocal import get_localzone_name

        return self.settings.timezone or ZoneInfo(get_localzone_name() or "UTC")

    @property
    def today(self) -> "pd.Timestamp":
        import pandas as pd

        return pd.Timestamp(datetime.now(self.zone).date()).as_unit("us")

    def refuse_unnamed_data(self) -> None:
        if unused := sorted([*self.data.rglob("*.csv"), *self.data.rglob("*.xlsx")]):
            raise InputError(
                f"data/{unused[0].relative_to(self.data)} is in the workspace, but data.file in "
                "params.yaml is blank, which would study simulated data instead. Name the file "
                "there (for a club, its folder in data/), or remove it."
            )

    @property
    def imports(self) -> Path:
        return self.root / "imports"

    @property
    def briefings(self) -> Path:
        return self.root / "briefings"

    @property
    def models(self) -> Path:
        """Those that were promoted."""
        return self.root / "models"

    @property
    def scratch(self) -> Path:
        """Files on their way into place."""
        return self.state / "scratch"

    @property
    def home(self) -> Path:
        """The root or, in the temporary copy that a queued experiment runs in, the original's."""
        original = Path(os.environ.get("DVC_ROOT", self.root))
        return original if self.root.is_relative_to(original / ".dvc") else self.root

    @property
    def state(self) -> Path:
        """Stores and logs. They are no stage's output, because DVC deletes those before a run."""
        folder = self.home / ".matchfit"
        folder.mkdir(exist_ok=True)
        return folder

    @property
    def backups(self) -> Path:
        """The files that each upgrade replaced."""
        return self.state / "backups"

    @property
    def mlflow_database(self) -> Path:
        return self.state / "mlflow.db"

    @property
    def tracking_uri(self) -> str:
        return self.settings.tracking_uri or sqlite_url(self.mlflow_database)

    def ledger(self, tables: str) -> Path:
        """Of the club whose tables are in that folder of data/."""
        return self.imports / f"{tables}.ledger.sqlite"

    def code(self, area: str) -> Path:
        return self.work / "code" / area
