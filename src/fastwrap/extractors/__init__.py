"""What lies between a batch of pages and its rows, as a run sees it."""
