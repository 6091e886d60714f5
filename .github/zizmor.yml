rules:
  unpinned-uses:
    config:
      policies:
        # The examples name this action by its major tag, and cannot hold the hash of the commit that they are in.
        fixwright/fixwright: ref-pin
        "*": hash-pin
