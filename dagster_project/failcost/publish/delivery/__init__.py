"""Takes a publication to other places. Nothing here can undo one."""
