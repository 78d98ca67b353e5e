"""The region graph, and the ways in which its weights are solved."""
