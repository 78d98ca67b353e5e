"""The networks behind the automatic cut-out and its matte, and the scenes that teach them."""
