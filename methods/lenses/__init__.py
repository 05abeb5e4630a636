"""Other forms of a recording's features, through which any method can look. Each is fitted on training rows."""
