"""Compare learned with deterministic play, exactly.

The public names are listed in __init__.pyi. Each is imported when it is first used, so
`import perfectplay` is instant.
"""

from importlib.util import find_spec

import lazy_loader

__getattr__, _, __all__ = lazy_loader.attach_stub(__name__, __file__)
if not find_spec("gymnasium"):  # or `import *` and `help` would fail for lack of an extra
    __all__.remove("GameEnv")


def __dir__() -> list[str]:
    return list(__all__)
