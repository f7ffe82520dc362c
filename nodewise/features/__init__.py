"""Features from columns, edges and random walks. None of them reads a label."""
