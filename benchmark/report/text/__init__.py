"""All that a report says, as sentences and tables of text. Each format only lays these out."""
