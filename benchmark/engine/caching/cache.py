"""See `benchmark.cache`."""

from ...cache import Cache as Cache
from ...cache import digest as digest
