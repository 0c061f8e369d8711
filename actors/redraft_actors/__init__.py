"""Ray jobs, and the cluster they run on."""
