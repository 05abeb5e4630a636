"""The built-in data sets. Importing this package registers them."""

from . import bosch as bosch
from . import cmapss as cmapss
from . import cwru as cwru
from . import demo as demo
from . import femto as femto
from . import ksf as ksf
from . import nasa as nasa
from . import paderborn as paderborn
from . import phm2010 as phm2010
from . import phm2010_features as phm2010_features
from . import umich as umich
from . import vicomtech as vicomtech
