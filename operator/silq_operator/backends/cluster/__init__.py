"""What `silqctl` does to a cluster, from outside it and under the user's own rights."""
