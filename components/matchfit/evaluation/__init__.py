"""Statistics on stored predictions."""
