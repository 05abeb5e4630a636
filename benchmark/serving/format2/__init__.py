"""Format 2 of a saved model, as docs/model-format.md states it."""

CARD = "card.json"
MODEL = "model.json"
ARRAYS = "arrays.safetensors"
