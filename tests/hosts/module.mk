# The library inside sandboxes, daemons and plugin hosts.
