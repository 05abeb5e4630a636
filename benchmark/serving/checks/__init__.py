"""Knowing when not to answer: what sound recordings looked like in training, and how a new one departs from that."""
