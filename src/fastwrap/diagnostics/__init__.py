"""`explain` and `bench`, which show what a wrapper does and where its time goes."""
