"""The built-in data sets. Importing this package registers them."""

from . import demo as demo
from . import nasa as nasa
