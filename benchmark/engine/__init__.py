"""Plans a study, and runs its jobs through the cache and the workers."""
