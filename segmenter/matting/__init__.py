"""From a hard mask to a soft edge that carries none of the background's colour."""
