"""Cut-outs: hints and a prior for what is object, spread over the region graph."""
