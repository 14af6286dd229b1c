"""Pages and wrappers as users hold them."""
