"""Following each tool through its life: its age, its history, and the file that keeps them across restarts."""
