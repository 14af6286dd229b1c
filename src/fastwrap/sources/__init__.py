"""Pages in: files, folders, archives and tables, local or remote."""
