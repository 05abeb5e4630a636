"""Networks: backbones × strategies × heads, on one trainer. Importing this package imports no torch."""

from .catalogue import Backbone, backbone_named
from .recipes import DEVELOPED_ON, Blueprint, NetworkOptions, Recipe, network_search
from .registration import register_backbone

__all__ = [
    "DEVELOPED_ON",
    "Backbone",
    "Blueprint",
    "NetworkOptions",
    "Recipe",
    "backbone_named",
    "network_search",
    "register_backbone",
]
