"""Cards: reads one into a data set, and drafts one for a user's files."""
