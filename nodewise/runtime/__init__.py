"""Worker processes, the cluster and memory limits."""
