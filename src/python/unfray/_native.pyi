from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

def einsum(
    error: type[Exception],
    subscripts: str,
    operands: list[Any],
    tag: int,
    empty: Callable[..., NDArray[Any]],
    dtype: np.dtype[Any],
    max_workspace_bytes: int,
    path: bytes,
    /,
) -> NDArray[Any]: ...
