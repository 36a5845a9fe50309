"""PyTorch, for the benchmarks that have no other peer."""

import sys
from typing import Any


def installed_torch() -> Any:
    try:
        import torch
    except ImportError as error:
        print(f"PyTorch is left out ({error}). Set RELENT_PYTHON to a Python that has it.",
              file=sys.stderr)
        return None
    print("Peer: PyTorch", torch.__version__)
    return torch
