"""Building a wrapper by pointing at pages in a browser."""
