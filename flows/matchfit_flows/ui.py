"""`matchfit ui`: MLflow's interface on a workspace."""

import os
import socket
import sys
import webbrowser
from typing import NoReturn

from matchfit.errors import InputError
from matchfit_flows.workspace import Workspace

HOST = "127.0.0.1"


def serve(workspace: Workspace, port: int) -> NoReturn:
    """Become the server, so that stopping this process stops it."""
    uri = workspace.tracking_uri
    if uri.startswith("http"):
        print(f"This workspace reports to the MLflow server at {uri}.")
        webbrowser.open(uri)
        sys.exit()
    if not workspace.settings.tracking_uri and not (workspace.state / "mlflow.db").exists():
        raise InputError(f"{workspace.root} has no runs yet. Run `matchfit run` first.")
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        raise InputError(f"port {port} is not free. Choose another with --port.") from None

    print(f"MLflow is starting at http://{HOST}:{port}/#/experiments/1/runs. Ctrl-C stops it.")
    sys.stdout.flush()
    command = [sys.executable, "-m", "mlflow", "server", "--backend-store-uri", uri]
    command += ["--default-artifact-root", (workspace.state / "artifacts").as_uri()]
    command += ["--no-serve-artifacts", "--host", HOST, "--port", str(port), "--workers", "1"]
    command += ["--uvicorn-opts", "--log-level warning"]
    # Job execution would add nine processes and 1.6 GB.
    os.execve(command[0], command, os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"})
