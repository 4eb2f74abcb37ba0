"""The clips, one file to a family of states. Each file lists its own in `CLIPS`."""
