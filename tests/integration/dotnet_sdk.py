"""The .NET 8 SDK, fetched from conda-forge."""

import os

from sspu_verif import tools
from sspu_verif.tools import conda


def fetched():
    """The path of `dotnet`, in a prefix of its own, and the environment that it runs in."""
    prefix = tools.prefix().with_name("dotnet-8")
    conda.provide(prefix, ["dotnet-sdk 8.*"])
    root = prefix / "lib" / "dotnet"
    return root / "dotnet", os.environ | {
        "DOTNET_ROOT": str(root),
        "DOTNET_CLI_HOME": str(prefix / "home"),
        "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
        "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
        "DOTNET_GENERATE_ASPNET_CERTIFICATE": "0",
        "DOTNET_NOLOGO": "1",
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    }
