"""What a run produced. Every score and figure is derived from this, so a report never trains."""
