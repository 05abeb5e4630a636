"""Study files that ship with wearbench."""
