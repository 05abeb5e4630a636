"""How often a bearing's faults strike, from its geometry."""

from benchmark import Array


def fault_orders(elements: int, element_diameter: float, pitch_diameter: float | Array) -> dict[str, float | Array]:
    """Events per revolution of the inner ring, with a contact angle of 0. A ball's fault strikes both races."""
    ratio = element_diameter / pitch_diameter
    return {
        "inner": elements * (1 + ratio) / 2,
        "outer": elements * (1 - ratio) / 2,
        "ball": (1 - ratio**2) / ratio,
        "cage": (1 - ratio) / 2,
    }
