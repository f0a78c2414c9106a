# The run on the file systems and launchers of a cluster.
