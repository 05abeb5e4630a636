"""Several methods, blended by their errors on held-out tools: what `clock` and `auto` are made of."""
