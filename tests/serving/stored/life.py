"""The life that the stored models predicted when they were saved. It must never change."""

import numpy as np


def life():
    """Each recording with its clock and its settings: simulated, by a formula with no random numbers."""
    time = np.arange(1500) / 2000
    rough = np.sin(np.arange(4500).reshape(3, -1) ** 1.5)
    for cut in range(1, 5):
        worn = 0.2 * cut
        tooth, ringing = np.sin(2 * np.pi * 93 * time), np.sin(2 * np.pi * 680 * time)
        force = 0.8 * (1 + 0.7 * worn + 0.3 * tooth)
        vibration = 0.8 * (0.4 * tooth + (0.1 + 0.8 * worn) * ringing)
        current = 0.3 + 0.8 * (0.6 + 0.35 * worn + (0.06 + 0.1 * worn) * tooth)
        noise = np.array([[0.04], [0.08], [0.02]]) * (1.5 + 2 * worn) * rough
        yield np.array([force, vibration, current]) + noise, 3.0 * cut, {"feed": 0.1, "depth": 1.0}
